package store

import (
	"context"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
)

// maxTrimSpans keeps a LogTrimmed well within one NATS message.
const maxTrimSpans = 10_000

// A trim collects trigger and run events, and removes them in batches.
type trim struct {
	log       *Log
	positions lifecycle.Spans
	// through is the last position to remove from each subject. kept holds the skills
	// that have an event which must stay; all their later events stay too.
	through map[string]uint64
	kept    map[string]bool
}

// trimBefore removes the trigger and run events that were stored before a time and
// that the state no longer depends on. Each batch is announced first, so a trim
// may be killed at any point, or run beside another.
func (l *Log) trimBefore(ctx context.Context, before time.Time) error {
	end, err := Read(ctx, l, func(s *lifecycle.State) (uint64, error) { return s.Position(), s.Held() })
	if err != nil {
		return err
	}
	t := trim{log: l, through: map[string]uint64{}, kept: map[string]bool{}}
	if err := l.Scan(ctx, 0, end, func(m Message) error {
		if !m.stored.Before(before) {
			return errStopScan
		}
		t.consider(m)
		if len(t.positions) >= maxTrimSpans {
			return t.remove(ctx)
		}
		return nil
	}); err != nil {
		return err
	}
	return t.remove(ctx)
}

func (t *trim) consider(m Message) {
	skill, name := events.SplitSubject(m.Subject)
	if skill == events.Server || m.isStub || t.kept[skill] || !isTrimmable(name) {
		return
	}
	var removable bool
	t.log.View(func(s *lifecycle.State) {
		sk := s.Skill(skill)
		// The head stays, since the next append is conditional on it.
		removable = sk != nil && sk.Damage == "" && m.Position < min(s.TrimBefore(skill), s.Head(skill).Position)
	})
	if !removable {
		t.kept[skill] = true
		return
	}
	t.positions.Add(events.Span{First: m.Position, Last: m.Position})
	t.through[m.Subject] = m.Position
}

func isTrimmable(name string) bool {
	return name == new(events.TriggerFired).Name() || name == new(events.RunStarted).Name() || name == new(events.RunFinished).Name()
}

func (t *trim) remove(ctx context.Context) error {
	if len(t.positions) == 0 {
		return nil
	}
	if _, err := t.log.Append(ctx, events.Server, func(*lifecycle.State) (events.Data, error) {
		return &events.LogTrimmed{Positions: t.positions}, nil
	}); err != nil {
		return err
	}
	for subject, last := range t.through {
		if err := t.log.stream.Purge(ctx, jetstream.WithPurgeSubject(subject), jetstream.WithPurgeSequence(last+1)); err != nil {
			return err
		}
	}
	t.positions, t.through = nil, map[string]uint64{}
	return nil
}
