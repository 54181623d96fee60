package app

import (
	"context"
	"slices"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
)

// recentEntries is how many of the last lines of history ShowRecent keeps.
const recentEntries = 50

// ShowRecent is Show with as much of the past as a decision needs: the last lines of
// history, those about the version, the last revocation, and every version that the
// answer names. Its size does not grow with the number of versions.
func (c Caller) ShowRecent(ctx context.Context, name, digest string) (api.Detail, error) {
	d, err := c.Show(ctx, name, digest)
	if err != nil || len(d.History) <= recentEntries {
		return d, err
	}
	named := map[string]bool{d.Version.Digest: true, d.Version.Base: true, d.Digest: true, d.Baseline: true, d.Undoes: true}
	if d.ActiveDigest != nil {
		named[*d.ActiveDigest] = true
	}
	if d.RejectedUpdate != nil {
		named[d.RejectedUpdate.Digest] = true
	}
	for _, vote := range d.Votes {
		named[vote.Digest] = true
	}
	var kept []api.Entry
	revocation, seenRevocation := new(events.SkillRevoked).Name(), false
	for i, entry := range slices.Backward(d.History) {
		isLastRevocation := !seenRevocation && entry.Event == revocation
		seenRevocation = seenRevocation || isLastRevocation
		if i >= len(d.History)-recentEntries || entry.Digest == d.Version.Digest || isLastRevocation {
			kept, named[entry.Digest] = append(kept, entry), true
		}
	}
	slices.Reverse(kept)
	d.History, d.Omitted = kept, len(d.History)-len(kept)
	d.Versions = slices.DeleteFunc(d.Versions, func(v api.Version) bool { return !named[v.Digest] })
	return d, nil
}
