package lifecycle

import (
	"slices"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/policy"
	"github.com/skillbus/skillbus/pkg/schedule"
)

// Queued is a skill with its current version.
type Queued struct {
	api.Summary
	Version api.Version
	// Grant is the version's, or what approving it gives.
	Grant []events.Permission
	// News and Excluded are a waiting draft's.
	News     *api.News
	Excluded []api.Exclusion
	// NeedsReading says why a waiting draft cannot be approved from the list.
	NeedsReading string
	// Bulk says that BulkApproval takes it.
	Bulk bool
}

// ReviewQueue is one page of skills, and the number of each status in all.
type ReviewQueue struct {
	Skills                      []Queued
	Next                        string
	Pending, Approved, Rejected int
}

// ReviewQueue is List for a person, who may be able to decide straight from it.
func (s *State) ReviewQueue(by Principal, q api.Query) (ReviewQueue, error) {
	if err := s.Authorize(by, Browse, Target{}); err != nil {
		return ReviewQueue{}, err
	}
	page, err := s.List(by, q)
	if err != nil {
		return ReviewQueue{}, err
	}
	counts := s.Counts(by)
	queue := ReviewQueue{Next: page.Next, Pending: counts[api.PendingApproval], Approved: counts[api.Approved], Rejected: counts[api.Rejected]}
	for _, summary := range page.Skills {
		sk := s.skills[summary.Name]
		v := sk.Version(summary.Digest)
		queued := Queued{Summary: summary, Version: sk.seenBy(by, v), Grant: sk.GrantFor(v)}
		if v.Standing == api.Pending && by.oversees(sk.Name) {
			queued.News, queued.Excluded = sk.News(v), s.Excluded(sk, v)
			if s.Authorize(by, Approve, Target{}) == nil {
				queued.NeedsReading = s.needsReading(by, sk, v)
				queued.Bulk = queued.NeedsReading == ""
			}
		}
		queue.Skills = append(queue.Skills, queued)
	}
	return queue, nil
}

// Timetable is the triggers of one active version.
type Timetable struct {
	Skill, Digest, Agent string
	// Unassigned says that the triggers wake nobody.
	Unassigned bool
	Crons      []*schedule.Cron
}

// Timetables lists the triggers that will fire.
func (s *State) Timetables(by Principal) (all []Timetable, err error) {
	if err := s.Authorize(by, Browse, Target{}); err != nil {
		return nil, err
	}
	for name := range s.Scheduled() {
		sk := s.skills[name]
		if _, fires := s.calendarOf(sk); fires && sk.canSee(by, sk.Active) {
			_, assigned := s.agent(sk.holder)
			all = append(all, Timetable{name, sk.Active.Digest, sk.Agent, !assigned, slices.Clone(sk.crons)})
		}
	}
	return all, nil
}

// Queue sums up the drafts that wait.
func (s *State) Queue() api.Queue { return s.QueueFor(anyOwner) }

// QueueFor is Queue, but for a person counts only the drafts that they may see.
func (s *State) QueueFor(by Principal) (q api.Queue) {
	for _, sk := range s.undecidedDeletions() {
		if by.Role == api.Agent || sk.canSee(by, sk.Active) {
			q.Deleted++
		}
	}
	pending := s.index[indexKey{allOwners, api.PendingApproval}]
	if pending == nil {
		return q
	}
	pending.Ascend(func(sk *Skill) bool {
		if by.Role.IsPerson() && !sk.canSee(by, sk.Newest) {
			return true
		}
		q.Pending++
		if sk.Newest.Scan == "" {
			q.Unscanned++
		}
		if q.Oldest.IsZero() || sk.Newest.Created.Before(q.Oldest) {
			q.Oldest = sk.Newest.Created
		}
		return true
	})
	return q
}

// Listed is a draft as a list showed it.
type Listed struct{ Name, Digest, Scan string }

// needsReading says why v cannot be approved from a list, unopened, or
// returns "" if it can.
func (s *State) needsReading(by Principal, sk *Skill, v *Version) string {
	leftWithout := func(e api.Exclusion) bool { return e.Loses || e.Agent == sk.Agent }
	hasOtherGrant := func(cast *vote) bool {
		unconfined := policy.With(sk.GrantFor(v), []events.Permission{policy.Unconfined})
		return !sameGrant(cast.Grant, sk.GrantFor(v)) && (!sk.listMayUnconfine(v) || !sameGrant(cast.Grant, unconfined))
	}
	switch {
	case v.Standing != api.Pending:
		return "is now " + string(v.Standing)
	case v.Scan == "":
		return "has not been scanned"
	case v.AwaitsOpinion:
		return "waits for a second opinion"
	case len(v.Warnings) > 0:
		return "has warnings"
	case sk.Damage != "":
		return "is held back"
	case v.refused, sk.Active == nil && len(sk.decisions) > 0:
		return "follows a rejection or a revocation"
	case sk.undoes(v) != nil:
		return "is based on another version than the active one"
	case sk.News(v) != nil:
		return "has something that the active version does not"
	case sk.Active != nil && !sameGrant(sk.GrantFor(v), sk.Active.Grant):
		return "changes the grant"
	case s.Authorize(by, Approve, Target{Skill: sk.Name, Digest: v.Digest}) != nil:
		return "is above your ceiling"
	case s.checkApprover(by, sk, v) != nil:
		return "counts as your own, so others must approve it"
	case slices.ContainsFunc(s.standingVotes(sk, v), hasOtherGrant):
		return "was approved by one person with another grant"
	case slices.ContainsFunc(s.Excluded(sk, v), leftWithout):
		return "is above an agent's ceiling"
	}
	return ""
}

// listMayUnconfine reports whether v is a new skill that declares nothing.
func (sk *Skill) listMayUnconfine(v *Version) bool {
	return sk.Active == nil && len(v.Manifest.Tools)+len(v.Manifest.Domains) == 0
}

// BulkApproval returns the approval of a listed draft, still without an ID. It
// holds only for as long as the skill stays as it is now.
func (s *State) BulkApproval(by Principal, draft Listed, unconfineUndeclared bool) (api.Decision, error) {
	sk, err := s.skill(by, Approve, draft.Name, draft.Digest)
	if err != nil {
		return api.Decision{}, err
	}
	v := sk.Version(draft.Digest)
	if v == nil {
		return api.Decision{}, noVersion(draft.Name, draft.Digest)
	}
	if why := s.needsReading(by, sk, v); why != "" {
		return api.Decision{}, api.Refuse(api.Conflict, "the list was stale: that draft %s; open it to decide", why)
	}
	// An update stays as confined as the active version is.
	unconfined := unconfineUndeclared && sk.listMayUnconfine(v) || sk.Active != nil && sk.Active.Unconfined
	return api.Decision{
		Verb: api.Approve, Digest: v.Digest, Scan: draft.Scan, Revision: s.revision(sk.Name),
		Unconfined: unconfined,
	}, nil
}
