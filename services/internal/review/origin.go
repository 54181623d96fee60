package review

import (
	"fmt"
	"strings"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
)

// FollowTrust is what an owner agrees to by following a source.
const FollowTrust = "Following trusts everyone who can push there, agents included"

// DeletedReason is the reason for revoking a skill that its source has lost.
const DeletedReason = "Its source deleted it."

// Origin says where a source found a version.
func Origin(o events.Origin) string {
	return fmt.Sprintf("%s, commit %s, folder %s", o.Repository, api.ShortCommit(o.Commit), o.Path)
}

// OtherOrigin warns of a draft that comes from another place than the active
// version, or returns "".
func OtherOrigin(d api.Detail) string {
	active, ok := d.Active()
	draft := d.Version.Origin
	switch {
	case !ok || draft == nil || d.Version.Standing != api.Pending:
		return ""
	case active.Origin == nil:
		return "The active version came from no repository, so this may be another skill with its name."
	case active.Origin.Repository != draft.Repository:
		return "The active version came from " + active.Origin.Repository + ", so this may be another skill with its name."
	}
	return ""
}

// Deletion says what has become of a skill that its source has lost.
func Deletion(d api.Deletion) string {
	words := "deleted upstream in " + api.ShortCommit(d.Commit)
	if d.KeptBy != "" {
		words += ", and kept by " + d.KeptBy
	}
	return words
}

// SourceFollowing says whether a source's updates wait for a person.
func SourceFollowing(s api.Source) string {
	words := "Every draft waits for a person."
	switch wait, followed := s.Follow(); {
	case s.FollowStopped == api.FollowedByOne:
		words += " Following has stopped, since it now takes two owners; each must add the source again."
	case s.FollowStopped != "":
		who := strings.TrimPrefix(s.With+" or "+s.By, " or ")
		words += " Following has stopped, since " + who + " has lost the right to approve; add the source again to follow it."
	case followed:
		words = "Followed: an update that asks for nothing new is approved " + afterWait(wait) + "."
	}
	vote := s.FollowVote
	if vote == nil {
		return words
	}
	words += fmt.Sprintf(" %s asks to follow it, with updates approved %s. That starts once a second owner adds it in the same way",
		vote.By, afterWait(time.Duration(vote.FollowSeconds)*time.Second))
	if vote.TooFewApprovers {
		return words + ", and there is none who can."
	}
	return words + "."
}

func afterWait(wait time.Duration) string {
	if wait == 0 {
		return "at once"
	}
	return "after " + strings.Replace(strings.Replace(wait.String(), "m0s", "m", 1), "h0m", "h", 1)
}
