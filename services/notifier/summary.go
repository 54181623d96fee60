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
	// maxSeparateMessages is the most events in a row that each get a message.
	maxSeparateMessages = 3
	// A burst is fetched batchSize events at a time, up to maxBurstBytes bytes of events.
	batchSize, maxBurstBytes = 256, 16 << 20
)

// gather adds the rest of a burst to its first notice.
func (s *sender) gather(ctx context.Context, batch *worker.Batch, notices []notice) ([]notice, error) {
	wait := s.policy.debounce
	// An event soon after the last message may be part of a slow burst.
	if time.Since(s.lastSent) < s.policy.burstGap {
		wait = s.policy.burstGap
	}
	for began, size := time.Now(), 0; size < maxBurstBytes && time.Since(began) < s.policy.maxBurstTime; wait = s.policy.burstGap {
		more, err := s.take(ctx, batch, batchSize, wait)
		if err != nil {
			return nil, err
		}
		if len(more) == 0 {
			break
		}
		for _, n := range more {
			size += len(n.item.Body)
		}
		notices = append(notices, more...)
	}
	return s.dropOutdated(notices), nil
}

// dropOutdated acknowledges the notices that the rest of their burst has made untrue,
// such as that of a draft which has since been decided.
func (s *sender) dropOutdated(notices []notice) (current []notice) {
	for _, old := range notices {
		if n := s.noticeOf(s.notifier.Log, old.item, old.Event); s.wants(n) {
			current = append(current, n)
		} else {
			n.item.Done()
		}
	}
	return current
}

// compose sums up a burst, except for what is about no one skill, and the runs whose output is to be sent.
func compose(notices []notice, publicURL string) (messages []message) {
	slices.SortFunc(notices, func(a, b notice) int { return cmp.Compare(a.Position, b.Position) })
	goesAlone := func(n notice) bool { return n.outputToSend() != nil || n.Subject == events.Server }
	if others := slices.DeleteFunc(slices.Clone(notices), goesAlone); len(others) > maxSeparateMessages {
		messages = append(messages, summary(others, publicURL))
		notices = slices.DeleteFunc(notices, func(n notice) bool { return !goesAlone(n) })
	}
	for _, n := range notices {
		messages = append(messages, messageOf(n, publicURL))
	}
	return messages
}

func summary(notices []notice, publicURL string) message {
	var ids, headings []string
	names := map[string][]string{}
	waiting := 0
	for _, n := range notices {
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
		title: fmt.Sprintf("%d updates from skillbus", len(notices)), link: publicURL + "/", about: notices,
	}
	if waiting == len(notices) {
		m.title = fmt.Sprintf("%d drafts wait for approval", waiting)
	}
	for _, heading := range headings {
		m.lines = append(m.lines, fmt.Sprintf("%s (%d): %s", heading, len(names[heading]), listFirst(names[heading], defang)))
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
	case *events.OpinionRecorded:
		if len(data.NewWarnings) > 0 {
			return "Flagged by a second opinion"
		}
		return "Given a second opinion"
	case *events.SkillApproved:
		return "Approved by " + deciders(data.By, data.With)
	case *events.VoteCast:
		return waitingHeading + " for a second person, after " + data.By
	case *events.SkillRejected:
		return "Rejected by " + data.By
	case *events.SkillRevoked:
		return "Revoked by " + data.By
	case *events.SkillDeletedUpstream:
		return "Deleted upstream, to revoke or keep"
	case *events.RunFinished:
		return runHeading(data)
	}
	return n.Data.Name()
}
