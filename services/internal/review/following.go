package review

import (
	"cmp"
	"strings"
	"time"

	"github.com/skillbus/skillbus/pkg/api"
)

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
