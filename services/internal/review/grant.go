package review

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/policy"
	"github.com/skillbus/skillbus/pkg/schedule"
)

// GrantEntry is a permission that a version has, or could be given.
type GrantEntry struct {
	events.Permission
	Granted  bool
	Declared bool
	// New says that the active version lacks it and this one has it, and Dropped
	// the reverse.
	New, Dropped bool
	// Revoked says that the skill had it until it was revoked.
	Revoked bool
	// Seen is where the scanner saw it used, if it did.
	Seen *events.Use
}

// Origin says where an entry comes from, other than from the scan.
func (e GrantEntry) Origin() string {
	switch {
	case e.Granted && e.Declared:
		return "declared"
	case e.Granted:
		return "added by an owner"
	case e.Declared:
		return "declared, and removed by an owner"
	case e.Dropped:
		return "no longer declared"
	case e.Revoked:
		return "granted until the revocation"
	}
	return ""
}

// grantKinds is the order in which a grant is shown.
var grantKinds = []events.PermissionKind{
	events.GrantUnconfined, events.GrantTool, events.GrantHost, events.GrantRead, events.GrantWrite, events.GrantSecret, events.GrantCron,
}

// GrantEntries lists d.Grant, and what an owner might add to it: what the version
// declares, what an earlier one had, and what the scanner saw.
func GrantEntries(d api.Detail) []GrantEntry {
	declared, before := policy.Declared(d.Version.Manifest), d.Grant
	if active, ok := d.Active(); ok {
		before = active.Grant
	}
	revoked := revokedGrant(d)
	offers, seen := seenPermissions(d)
	all := policy.With(d.Grant, slices.Concat(declared, before, revoked, offers))
	among := func(others []events.Permission) map[events.Permission]bool {
		set := map[events.Permission]bool{}
		for _, p := range policy.Common(all, others) {
			set[p] = true
		}
		return set
	}
	isGranted, isDeclared, wasGranted, wasRevoked := among(d.Grant), among(declared), among(before), among(revoked)
	entries := make([]GrantEntry, len(all))
	for i, p := range all {
		entries[i] = GrantEntry{
			Permission: p, Granted: isGranted[p], Declared: isDeclared[p], Revoked: wasRevoked[p], Seen: seen[p],
			New: isGranted[p] && !wasGranted[p], Dropped: wasGranted[p] && !isGranted[p],
		}
	}
	slices.SortStableFunc(entries, func(a, b GrantEntry) int {
		return cmp.Compare(slices.Index(grantKinds, a.Kind), slices.Index(grantKinds, b.Kind))
	})
	return entries
}

// AllowsNothing reports whether a grant has no tool and no host, as most public
// skills' does by default.
func AllowsNothing(grant []events.Permission) bool {
	return !slices.ContainsFunc(grant, func(p events.Permission) bool {
		return p.Kind == events.GrantTool || p.Kind == events.GrantHost || p == policy.Unconfined
	})
}

// revokedGrant is the last grant of a skill that has no active version any more.
func revokedGrant(d api.Detail) []events.Permission {
	if d.ActiveDigest != nil {
		return nil
	}
	for _, entry := range slices.Backward(d.History) {
		if entry.Event == new(events.SkillRevoked).Name() {
			revoked, _ := VersionOf(d, entry.Digest)
			return revoked.Grant
		}
	}
	return nil
}

// seenPermissions returns the place of each use that a grant can hold. The offers
// are those that d.Grant does not cover.
func seenPermissions(d api.Detail) (offers []events.Permission, places map[events.Permission]*events.Use) {
	places = map[events.Permission]*events.Use{}
	offer := func(kind events.PermissionKind, uses []events.Use, covers func([]string, string) bool) {
		granted := policy.Values(d.Grant, kind)
		for _, use := range uses {
			p, err := policy.Normalize(events.Permission{Kind: kind, Value: use.Name})
			if err != nil || places[p] != nil {
				continue
			}
			places[p] = &use
			if !covers(granted, p.Value) {
				offers = append(offers, p)
			}
		}
	}
	var variables []events.Use
	for _, use := range d.Usage.PrivateData {
		if name, ok := strings.CutPrefix(use.Name, "the credential "); ok {
			variables = append(variables, events.Use{Name: name, File: use.File, Line: use.Line})
		}
	}
	offer(events.GrantTool, d.Usage.Tools, policy.CoversTool)
	offer(events.GrantHost, d.Usage.Hosts, policy.CoversHost)
	offer(events.GrantSecret, variables, slices.Contains)
	return offers, places
}

// PermissionInShort is as much of a permission as a list needs.
func PermissionInShort(p events.Permission) string {
	switch p.Kind {
	case events.GrantTool, events.GrantHost:
		return p.Value
	case events.GrantCron:
		return TriggerInWords(events.Trigger{Cron: p.Value, Timezone: p.Timezone})
	default:
		return p.String()
	}
}

// PermissionInWords gives a permission's value as an owner reads it.
func PermissionInWords(p events.Permission) string {
	if p == policy.Unconfined {
		return "every tool and host"
	}
	if p.Kind == events.GrantCron {
		return TriggerInWords(events.Trigger{Cron: p.Value, Timezone: p.Timezone}) + " (" + p.Value + ")"
	}
	return p.Value
}

// TriggerInWords describes a trigger, with its zone if it has one.
func TriggerInWords(trigger events.Trigger) string {
	cron, err := schedule.ParseIn(trigger.Cron, trigger.Timezone)
	if err != nil {
		return trigger.Cron
	}
	return cron.Describe()
}

// ParsePermission reads what an owner typed. A cron may end in its zone.
func ParsePermission(kind, text string) events.Permission {
	p := events.Permission{Kind: events.PermissionKind(kind), Value: strings.TrimSpace(text)}
	last := strings.LastIndexByte(p.Value, ' ')
	if p.Kind != events.GrantCron || last < 0 || !unicode.IsLetter(rune(p.Value[last+1])) {
		return p
	}
	_, wholeErr := schedule.Parse(p.Value)
	if _, err := schedule.Parse(p.Value[:last]); err == nil && wholeErr != nil {
		p.Value, p.Timezone = p.Value[:last], p.Value[last+1:]
	}
	return p
}

// A grant is for any machine, so a home is known by the places where systems put one.
var (
	homePattern = regexp.MustCompile(`(?i)^(/root|(/var)?/(home|Users)(/[^/]+)?)$`)
	keysPattern = regexp.MustCompile(`(?i)/\.(ssh|gnupg|aws|azure|kube|docker|password-store|netrc|git-credentials)(/|$)|` +
		`/(\.config(/gh|/gcloud)?|\.local(/share(/keyrings)?)?|Library(/Keychains)?)$`)
)

// WholeHomeWarning is what an owner is told before granting a home folder.
const WholeHomeWarning = "holds a whole home, with keys such as ~/.ssh"

// FolderWarning is what an owner is told before granting p, in words that follow its
// path. It is "" unless p is a folder that is known to hold keys.
func FolderWarning(p events.Permission) string {
	switch folder := path.Clean(p.Value); {
	case p.Kind != events.GrantRead && p.Kind != events.GrantWrite:
	case homePattern.MatchString(folder):
		return WholeHomeWarning
	case keysPattern.MatchString(folder):
		return "holds keys or sign-ins"
	}
	return ""
}

// Warning is the entry's [FolderWarning].
func (e GrantEntry) Warning() string { return FolderWarning(e.Permission) }

// InWords describes a trigger's expression, which may end in its zone.
func InWords(text string) string {
	return PermissionInShort(ParsePermission(string(events.GrantCron), text))
}
