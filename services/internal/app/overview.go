package app

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/schedule"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/store"
)

// ReviewQueue returns one page of skills for a person to read or decide on.
func (c Caller) ReviewQueue(q lifecycle.QueueQuery) (lifecycle.ReviewQueue, error) {
	return query(c, (*lifecycle.State).ReviewQueue, q)
}

// NextDraft returns the waiting draft that follows a version in the queue, if any.
func (c Caller) NextDraft(q lifecycle.QueueQuery, from api.Listed) (api.Listed, error) {
	return query2(c, (*lifecycle.State).NextDraft, q, from)
}

// Proposals lists the rollbacks and wider grants that wait for a second person.
func (c Caller) Proposals() (all []lifecycle.Proposal) {
	c.gate.Log.View(func(s *lifecycle.State) { all = s.Proposals(c.Principal) })
	return all
}

// Timetables lists the triggers of the active versions.
func (c Caller) Timetables() ([]lifecycle.Timetable, error) {
	return store.Peek(c.gate.Log, func(s *lifecycle.State) ([]lifecycle.Timetable, error) { return s.Timetables(c.Principal) })
}

// Waiting counts the drafts that wait, and says why the gate is held, if it is.
func (c Caller) Waiting() (drafts int, held string) {
	c.gate.Log.View(func(s *lifecycle.State) {
		drafts = s.Counts(c.Principal)[api.PendingApproval]
		if err := s.Held(); err != nil {
			held = err.Error()
		}
	})
	return drafts, held
}

// Damaged names the skills whose part of the log is damaged. Only owners and
// auditors get any.
func (c Caller) Damaged() (names []string) {
	if c.mayInspect() {
		c.gate.Log.View(func(s *lifecycle.State) { names = slices.Sorted(maps.Keys(s.Damaged())) })
	}
	return names
}

// Calendar returns the zone and quiet hours that triggers follow, or UTC while
// those are unknown.
func (g *Gate) Calendar() (calendar schedule.Calendar) {
	g.Log.View(func(s *lifecycle.State) { calendar, _ = s.Calendar() })
	if calendar.Zone == nil {
		calendar.Zone = time.UTC
	}
	return calendar
}

// Position is that of the last event that this process has read.
func (c Caller) Position() (position uint64) {
	c.gate.Log.View(func(s *lifecycle.State) { position = s.Position() })
	return position
}

// AwaitEvent waits a while for Position to differ from seen, or for the caller's credential to end.
func (c Caller) AwaitEvent(ctx context.Context, seen uint64) {
	_ = c.await(ctx, func(s *lifecycle.State) bool { return s.Position() != seen }, lifecycle.AnyEvent)
}
