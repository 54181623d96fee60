package lifecycle

import (
	"slices"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/schedule"
)

// Queued is a skill with its current version.
type Queued struct {
	api.Summary
	Version api.Version
	// News and Excluded are a waiting draft's.
	News     *api.News
	Excluded []api.Exclusion
	// NeedsReading says why a waiting draft cannot be approved from the list.
	NeedsReading string
}

// Bulk reports whether BulkApproval takes it.
func (q Queued) Bulk() bool { return q.Standing == api.Pending && q.NeedsReading == "" }

// ReviewQueue is one page of skills, and the number of each status in all.
type ReviewQueue struct {
	Skills                      []Queued
	Next                        string
	Pending, Approved, Rejected int
}

// ReviewQueue is List for an owner who may decide straight from the list.
func (s *State) ReviewQueue(by Principal, q api.Query) (ReviewQueue, error) {
	if err := s.Authorize(by, Review, Target{}); err != nil {
		return ReviewQueue{}, err
	}
	page, err := s.List(by, q)
	if err != nil {
		return ReviewQueue{}, err
	}
	queue := ReviewQueue{Next: page.Next, Pending: s.Count(api.PendingApproval), Approved: s.Count(api.Approved), Rejected: s.Count(api.Rejected)}
	for _, summary := range page.Skills {
		sk := s.skills[summary.Name]
		v := sk.Version(summary.Digest)
		queued := Queued{Summary: summary, Version: v.Version}
		if v.Standing == api.Pending {
			queued.News, queued.Excluded, queued.NeedsReading = sk.News(v), s.Excluded(sk, v), s.needsReading(by, sk, v)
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
	if err := s.Authorize(by, Review, Target{}); err != nil {
		return nil, err
	}
	for name := range s.Scheduled() {
		sk := s.skills[name]
		if _, fires := s.calendarOf(sk); fires {
			_, assigned := s.agent(sk.holder)
			all = append(all, Timetable{name, sk.Active.Digest, sk.Agent, !assigned, slices.Clone(sk.crons)})
		}
	}
	return all, nil
}

// Queue sums up the drafts that wait for an owner.
func (s *State) Queue() (q api.Queue) {
	pending := s.index[indexKey{allOwners, api.PendingApproval}]
	if pending == nil {
		return q
	}
	pending.Ascend(func(sk *Skill) bool {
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
