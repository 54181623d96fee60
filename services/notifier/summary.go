package notifier

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/bus/worker"
)

const (
	// mostSingly is the most events in a row that each get a message.
	mostSingly = 3
	// A burst is taken by the handful, up to largestBurst bytes of events.
	handful, largestBurst = 256, 16 << 20
)

// gather adds the rest of a burst to its first notice.
func (c *courier) gather(ctx context.Context, hand *worker.Batch, news []notice) ([]notice, error) {
	wait := c.pace.blink
	// A slow burst shows only in how soon it follows the last message.
	if time.Since(c.lastSent) < c.pace.lull {
		wait = c.pace.lull
	}
	for began, size := time.Now(), 0; size < largestBurst && time.Since(began) < c.pace.longestBurst; wait = c.pace.lull {
		more, err := c.take(ctx, hand, handful, wait)
		if err != nil || len(more) == 0 {
			return news, err
		}
		for _, n := range more {
			size += len(n.item.Body)
		}
		news = append(news, more...)
	}
	return news, nil
}

func compose(news []notice, publicURL string) (messages []message) {
	slices.SortFunc(news, func(a, b notice) int { return cmp.Compare(a.Position, b.Position) })
	if len(news) > mostSingly {
		return []message{summary(news, publicURL)}
	}
	for _, n := range news {
		messages = append(messages, messageOf(n, publicURL))
	}
	return messages
}

func summary(news []notice, publicURL string) message {
	var ids, headings []string
	names := map[string][]string{}
	waiting := 0
	for _, n := range news {
		heading := n.heading()
		if names[heading] == nil {
			headings = append(headings, heading)
		}
		if strings.HasPrefix(heading, waitingHeading) {
			waiting++
		}
		ids, names[heading] = append(ids, n.ID), append(names[heading], n.Subject)
	}
	m := message{
		id:    uuid.NewSHA1(uuid.Nil, []byte(strings.Join(ids, " "))).String(),
		title: fmt.Sprintf("%d updates from skillbus", len(news)), link: publicURL + "/", about: news,
	}
	if waiting == len(news) {
		m.title = fmt.Sprintf("%d drafts wait for approval", waiting)
	}
	for _, heading := range headings {
		m.lines = append(m.lines, fmt.Sprintf("%s (%d): %s", heading, len(names[heading]), some(names[heading], inert)))
	}
	return m
}

const waitingHeading = "Waiting"

// heading is the line of a summary that n is counted on.
func (n notice) heading() string {
	switch data := n.Data.(type) {
	case *events.SkillScanned:
		switch {
		case len(data.NewWarnings) > 0:
			return "Rescanned, with new warnings"
		case data.Rescan || n.version.Standing != api.Pending:
			return "Scanned"
		case data.Flagged:
			return waitingHeading + ", with warnings"
		case n.news != nil:
			return waitingHeading + ", with something new"
		}
		return waitingHeading + ", with no warnings"
	case *events.SkillApproved:
		return "Approved by " + data.By
	case *events.SkillRejected:
		return "Rejected by " + data.By
	case *events.SkillRevoked:
		return "Revoked by " + data.By
	case *events.RunFinished:
		return "A run " + ending(data.Outcome)
	}
	return n.Data.Name()
}
