package lifecycle

import (
	"fmt"

	"github.com/skillbus/skillbus/events"
)

// damage is what is wrong with the events under one name. It outlives an
// approval, and needs no Skill, since the lost event may be the first.
type damage struct {
	// fault is "" once an owner has approved a version after seeing it.
	fault  string
	losses int
}

// Losses counts the events that a skill's revisions show to be missing. An
// append records it, so that an approval from before a loss does not clear it.
func (s *State) Losses(name string) int {
	if d := s.damages[name]; d != nil {
		return d.losses
	}
	return 0
}

// checkRevision records any damage that a folded event shows. last is the head that
// the event replaced, and fault the fold's error, if any.
func (s *State) checkRevision(r Record, last Head, fault error) {
	want, since := last.Next(r.Data), events.Span{First: last.Position + 1, Last: r.Position - 1}
	if r.Subject == events.Server && r.Revision > want && s.hold.gaps.overlaps(since) {
		return // The gap itself holds the gate.
	}
	if r.Revision != want {
		fault = fmt.Errorf("the event at position %d has revision %d, not %d", r.Position, r.Revision, want)
	}
	if fault != nil {
		s.damage(r.Subject, fault)
	}
	d := s.damages[r.Subject]
	if d == nil {
		return
	}
	if lost := r.Revision - want; lost > 0 {
		d.losses += lost
		s.hold.skillLosses = append(s.hold.skillLosses, skillLoss{uint64(lost), since})
	}
	if _, approves := r.Data.(*events.SkillApproved); approves && fault == nil && r.KnownLosses >= d.losses {
		d.fault = ""
	}
	if sk := s.skills[r.Subject]; sk != nil {
		sk.Damage = d.fault
	}
}

// damage holds a skill back until an owner approves a version of it again. A
// fault in the server's own events holds the whole gate.
func (s *State) damage(about string, fault error) {
	s.deliveryChangedAt(wholeGate)
	if about == events.Server {
		s.hold.addGap(events.Span{First: s.position, Last: s.position})
		return
	}
	if s.damages[about] == nil {
		s.damages[about] = &damage{}
	}
	// The first fault is the cause, and those after it mostly follow from it.
	d := s.damages[about]
	if d.fault == "" {
		d.fault = fault.Error()
	}
	if sk := s.skills[about]; sk != nil {
		sk.Damage = d.fault
	}
}

// Damaged says, by name, what is wrong with each skill that is held back.
func (s *State) Damaged() map[string]string {
	faults := map[string]string{}
	for name, d := range s.damages {
		if d.fault != "" {
			faults[name] = d.fault
		}
	}
	return faults
}

// MissingHeads compares a fresh fold with s, which has followed the log for longer.
// By skill or events.Server, it returns the position of a last event that s
// saw and that is no longer there.
func (s *State) MissingHeads(fresh *State) map[string]uint64 {
	gone := map[string]uint64{}
	for about, head := range s.heads {
		if head.Position <= fresh.position && head.Position > fresh.heads[about].Position {
			gone[about] = head.Position
		}
	}
	return gone
}
