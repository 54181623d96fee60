package notifier

import (
	"fmt"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/review"
)

// maxDigestBytes of lines fit the smallest message that a destination takes. A webhook
// has every update in its data.
const maxDigestBytes = 2500

// digestText tells what passed by rule. Of a skill's own text it holds only the name.
func digestText(digest *events.UpdatesApproved) (title string, lines []string) {
	var followers []string
	for _, u := range digest.Updates {
		followers = append(followers, u.SetBy)
	}
	lines = []string{"Nothing new was asked for. Followed by: " + listFirst(followers, defang)}
	size := len(lines[0])
	for i, u := range digest.Updates {
		line := fmt.Sprintf("%s: version %d, commit %s", defang(u.Skill), u.Number, api.ShortCommit(u.Commit))
		if size += len(line) + 1; size > maxDigestBytes {
			lines = append(lines, fmt.Sprintf("and %d more", len(digest.Updates)-i))
			break
		}
		lines = append(lines, line)
	}
	return count(len(digest.Updates), "update") + " approved by rule", lines
}

// stalledText tells why a source needs a person. first is what the rule now says of
// its first draft.
func stalledText(stalled *events.SourceStalled, first *api.Following) (title string, lines []string) {
	lines = labelled("It cannot be pulled", defang(stalled.Error))
	if len(stalled.Drafts) == 0 {
		return "The source " + stalled.Scope + " keeps failing", lines
	}
	var names []string
	for _, draft := range stalled.Drafts {
		names = append(names, draft.Skill)
	}
	lines = append(lines, "Waiting: "+listFirst(names, defang))
	if first != nil {
		lines = append(lines, defang(names[0])+" "+review.Following(first, time.UTC)+".")
	}
	return count(len(names), "update") + " from " + stalled.Scope + " will no longer be approved by rule", lines
}

// isLeftToDigest reports whether a scan is of a followed source's draft that needs
// nobody, or no longer waits.
func (n notice) isLeftToDigest() bool {
	return n.isFollowed && (n.version.Standing != api.Pending || n.following.NeedsNobody())
}
