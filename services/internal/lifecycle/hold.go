package lifecycle

import (
	"slices"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
)

// hold tracks why the log may be missing a revocation. A skill's
// last event leaves no trace but a gap in the log's positions, so every gap
// must be accounted for: by a trim, by a skill's revisions, or by an owner.
type hold struct {
	restored bool
	// restoredAt outlasts the hold.
	restoredAt time.Time
	// gaps are all the positions that hold no event, and unexplained those of them
	// that no trim announced and no owner accepted.
	gaps, unexplained Spans
	skillLosses       []skillLoss
}

// skillLoss says that a skill lost n events within a span. That skill is held back,
// so the others need not be.
type skillLoss struct {
	n      uint64
	within events.Span
}

func (h *hold) addGap(span events.Span) {
	h.gaps.Add(span)
	h.unexplained.Add(span)
}

func (h *hold) apply(e events.Event) {
	switch data := e.Data.(type) {
	case *events.LogTrimmed:
		h.unexplained = h.unexplained.without(data.Positions)
	case *events.LogRestored:
		h.restoredAt = e.Time
		// The restore moved events, so earlier trims and resumes name the wrong positions.
		h.restored, h.unexplained = true, h.gaps.without(Spans{{Last: max(data.First, 1) - 1}})
	case *events.GateResumed:
		h.restored, h.unexplained = false, h.unexplained.without(data.Lost)
	}
}

// Lost returns the positions of the lost events that could be about anything.
func (s *State) Lost() Spans {
	lost := slices.Clone(s.hold.unexplained)
	for _, c := range s.hold.skillLosses {
		lost.removeFirst(c.n, c.within)
	}
	return lost
}

// Held returns a refusal while agents' tokens, delivery and triggers wait for
// an owner to check the log.
func (s *State) Held() error {
	const remedy = "so agents and triggers wait until an owner has checked it (skillbus verify) and run: skillbus resume"
	if s.hold.restored {
		return api.RefuseField(api.Unavailable, api.HeldField, "the log was restored from a backup and may lack later revocations, %s", remedy)
	}
	if lost := s.Lost().Count(); lost > 0 {
		return api.RefuseField(api.Unavailable, api.HeldField, "the log has lost %d of its events, %s", lost, remedy)
	}
	return nil
}

// Resume lifts the hold.
func (s *State) Resume(by Principal) (events.Data, error) {
	if err := s.Authorize(by, Resume, Target{}); err != nil {
		return nil, err
	}
	if s.Held() == nil {
		return nil, nil
	}
	return &events.GateResumed{By: by.Name, Lost: s.Lost()}, nil
}
