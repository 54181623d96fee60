package review

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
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
		words += " Following has stopped, since " + who + " has lost the right to approve; it goes on once they have it again, or the source is added again."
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

// Commit names the drafts that one commit of a source made.
type Commit struct{ Scope, Hash string }

// CommitOf is the zero Commit unless s is a source's waiting draft.
func CommitOf(s api.Summary) Commit {
	if s.Origin == nil || s.Standing != api.Pending {
		return Commit{}
	}
	scope, _ := skill.SplitName(s.Name)
	return Commit{scope, s.Origin.Commit}
}

// Group is the rows of one commit, or with the zero Commit those of none.
type Group[Row any] struct {
	Commit Commit
	Rows   []Row
}

// GroupByCommit puts the rows of no commit first, and otherwise keeps the order.
func GroupByCommit[Row any](rows []Row, summary func(Row) api.Summary) []Group[Row] {
	groups, index := make([]Group[Row], 1), map[Commit]int{{}: 0}
	for _, row := range rows {
		commit := CommitOf(summary(row))
		if _, known := index[commit]; !known {
			index[commit] = len(groups)
			groups = append(groups, Group[Row]{Commit: commit})
		}
		groups[index[commit]].Rows = append(groups[index[commit]].Rows, row)
	}
	if len(groups[0].Rows) == 0 {
		return groups[1:]
	}
	return groups
}

var followReasons = map[api.FollowReason]string{
	api.FirstVersion:       "it is the first version from this repository",
	api.Overruled:          "a person rejected, revoked, rolled back or erased a version",
	api.NewWarning:         "it has a new warning",
	api.NewFact:            "it was seen to do something new",
	api.NotFullyScanned:    "it or the active version was not scanned in full",
	api.ChangedDeclaration: "it changes its level, tools, domains or triggers",
	api.ChangedUnasked:     "it changes what an agent does unasked: a setting such as allowed-tools or model, a hook, or a hook’s scripts",
	api.SecretOrFolder:     "its grant has a secret or a folder",
	api.HeldBack:           "the log may have lost a rejection or a revocation",
	api.FollowerLostRight:  "whoever follows the source may no longer approve it",
	api.FollowedByOne:      "it needs two people, and only one agreed to follow the source",
}

var awaited = map[api.Awaited]string{
	api.AwaitedScan:    "the scan finds nothing new",
	api.AwaitedOpinion: "the second opinion finds nothing new",
	api.AwaitedPull:    "the next pull still finds it",
}

// Following says, as a clause, when a followed source's draft will be approved, or why
// it waits for a person. It is empty for a nil f.
func Following(f *api.Following, zone *time.Location) string {
	if f == nil {
		return ""
	}
	if len(f.Reasons) > 0 {
		reasons := make([]string, len(f.Reasons))
		for i, reason := range f.Reasons {
			reasons[i] = cmp.Or(followReasons[reason], string(reason))
		}
		return "waits for a person: " + strings.Join(reasons, "; ")
	}
	const layout = "Mon 2 Jan, 15:04 MST"
	text := "will be approved by rule"
	isAhead := time.Now().Before(f.ApprovesAt)
	if isAhead {
		text += " on " + f.ApprovesAt.In(zone).Format(layout)
	}
	switch {
	case f.Awaits == "":
		text += " in a moment"
	case f.Awaits != api.AwaitedPull || !isAhead: // Every draft awaits a pull until then.
		text += " if " + cmp.Or(awaited[f.Awaits], string(f.Awaits))
	}
	if !f.BehindSince.IsZero() {
		text += "; but since " + f.BehindSince.In(zone).Format(layout) + " each draft was replaced first, so it may need you"
	}
	return text
}
