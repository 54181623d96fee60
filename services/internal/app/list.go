package app

import (
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
)

// Resolve returns the full name of the skill that the caller means by a name
// with or without its scope. Every other method takes a full name.
func (c Caller) Resolve(name string) (string, error) {
	return query(c, (*lifecycle.State).Resolve, name)
}

// List returns one page of skills.
func (c Caller) List(q api.Query) (api.Page, error) {
	return query(c, (*lifecycle.State).List, q)
}

// ReviewQueue returns one page of skills for a person to read or decide on.
func (c Caller) ReviewQueue(q lifecycle.QueueQuery) (lifecycle.ReviewQueue, error) {
	return query(c, (*lifecycle.State).ReviewQueue, q)
}

// NextDraft returns the waiting draft that follows a version in the queue, if any.
func (c Caller) NextDraft(q lifecycle.QueueQuery, from api.Listed) (api.Listed, error) {
	return query2(c, (*lifecycle.State).NextDraft, q, from)
}

// Proposals lists the rollbacks and wider grants that wait for a second person.
func (c Caller) Proposals() []lifecycle.Proposal {
	return viewAs(c, (*lifecycle.State).Proposals)
}

// Waiting counts the drafts that wait for a person, and says why the gate is held, if it is.
func (c Caller) Waiting() (drafts int, held string) {
	c.gate.Log.View(func(s *lifecycle.State) {
		drafts = s.Counts(c.Principal)[api.PendingApproval] - s.ByRule(c.Principal)
		if err := s.Held(); err != nil {
			held = err.Error()
		}
	})
	return drafts, held
}
