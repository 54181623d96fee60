package lifecycle

import "github.com/skillbus/skillbus/pkg/api"

// The limits on what one principal may have waiting for an owner.
const (
	MaxPendingDrafts  = 10_000
	MaxUndecidedBytes = 1 << 30
)

// backlog is what one principal has waiting. A replaced draft's archive counts
// until an owner decides on its skill, or redrafting would fill the disk.
type backlog struct {
	drafts int
	bytes  int64
}

func (a *account) checkBacklog(sk *Skill, d Draft) error {
	waiting := a.backlog
	replacesOwn := sk != nil && sk.Newest.Standing == api.Pending && sk.Newest.author == a
	if waiting.drafts >= MaxPendingDrafts && !replacesOwn {
		return api.Refuse(api.OverLimit, "%s has %d drafts pending, which is the limit; an owner must decide some first", a.name, waiting.drafts)
	}
	if sk.Version(d.Digest) == nil && waiting.bytes+d.Archive.Size > MaxUndecidedBytes {
		return api.Refuse(api.OverLimit,
			"%s would have over 1 GiB of unapproved drafts, which is the limit; an owner must decide some first", a.name)
	}
	return nil
}

// leaveBacklog stops counting v's archive against its author.
func (v *Version) leaveBacklog() {
	if v.countedIn != nil {
		v.countedIn.bytes -= v.Archive.Size
		v.countedIn = nil
	}
}
