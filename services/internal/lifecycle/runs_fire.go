package lifecycle

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/schedule"
)

// fireTolerance is how late a trigger may fire even with no catch-up window, since no
// scheduler wakes at the very instant.
const fireTolerance = 5 * time.Second

// Fire fires the latest time that has come due. Of the schedulers that ask at
// once only one can append, and the others then find nothing due.
func (s *State) Fire(name string, now time.Time) (events.Data, error) {
	sk := s.skills[name]
	calendar, ok := s.calendarOf(sk)
	if !ok || calendar.IsQuiet(now) {
		return nil, nil
	}
	due, ok := s.overdue(sk, now)
	if !ok {
		return nil, nil
	}
	return &events.TriggerFired{
		Digest: sk.Active.Digest, Agent: sk.Agent,
		Cron: due.Cron, ScheduledFor: due.At.UTC(), Missed: due.Missed, Skipped: sk.runs.skippedByNext(),
	}, nil
}

// NextWake returns when Fire may next have something to do for a skill.
func (s *State) NextWake(name string, now time.Time) (time.Time, bool) {
	sk := s.skills[name]
	calendar, ok := s.calendarOf(sk)
	if !ok {
		return time.Time{}, false
	}
	if _, ok := s.overdue(sk, now); ok {
		return calendar.QuietUntil(now), true
	}
	due, ok := calendar.Next(later(s.dueAfter(sk), now), sk.crons...)
	return due.At, ok
}

// Scheduled yields the names of the skills whose active version has triggers.
func (s *State) Scheduled() iter.Seq[string] {
	return func(yield func(string) bool) {
		for name, sk := range s.skills {
			if len(sk.crons) > 0 && !yield(name) {
				return
			}
		}
	}
}

// calendarOf reports false if sk's triggers may not fire at all.
func (s *State) calendarOf(sk *Skill) (schedule.Calendar, bool) {
	if sk == nil || len(sk.crons) == 0 || sk.Damage != "" || s.Held() != nil {
		return schedule.Calendar{}, false
	}
	return s.Calendar()
}

// overdue returns the latest time that has not fired, if it is still inside
// the catch-up window.
func (s *State) overdue(sk *Skill, now time.Time) (schedule.Due, bool) {
	due, ok := s.settings.calendar.Latest(s.dueAfter(sk), now, sk.crons...)
	return due, ok && now.Sub(due.At) <= max(s.catchUpWindow(), fireTolerance)
}

// Missed describes the latest due time if it is too late for it to fire. The log has
// no event for it until the next trigger counts it, so it cannot be asked for by ID.
func (s *State) Missed(by Principal, name string, now time.Time) (api.Run, bool) {
	sk, err := s.authorizedSkill(by, ReadSkills, name, "")
	if err != nil {
		return api.Run{}, false
	}
	if _, scheduled := s.calendarOf(sk); !scheduled {
		return api.Run{}, false
	}
	due, canFire := s.overdue(sk, now)
	if canFire || due.At.IsZero() {
		return api.Run{}, false
	}
	missed := &run{Run: api.Run{
		ID: fmt.Sprint("missed-", due.At.Unix()), Skill: name, Digest: sk.Active.Digest, Agent: sk.Agent, Status: api.RunSkipped,
		Cron: due.Cron, ScheduledFor: due.At, Missed: due.Missed,
		Detail: "its time was missed, and the catch-up window has closed",
	}}
	return sk.describeRun(missed), sk.canSeeRun(by, missed)
}

// dueAfter also rules out the times before the calendar last changed, which
// were judged by another zone or other quiet hours.
func (s *State) dueAfter(sk *Skill) time.Time { return later(sk.dueAfter, s.settings.calendarSince) }

// Trigger fires a skill because an owner asked. A repeat of the request does
// nothing.
func (s *State) Trigger(by Principal, name, request string, now time.Time) (events.Data, error) {
	sk, err := s.authorizedSkill(by, Trigger, name, "")
	switch {
	case err != nil:
		return nil, err
	case request == "" || len(request) > maxIDLength:
		return nil, api.Refuse(api.Invalid, "the key of a request to trigger a skill must have 1 to %d bytes", maxIDLength)
	case sk.runs.requested(request) != nil:
		return nil, nil
	case sk.Active == nil || sk.Damage != "":
		return nil, api.Refuse(api.Conflict, "%s has no active version; approve one first", name)
	}
	if err := cmp.Or(s.Held(), s.checkAgent(sk.Agent, sk.holder, sk.Active.Level)); err != nil {
		return nil, err
	}
	return &events.TriggerFired{Digest: sk.Active.Digest, Agent: sk.Agent, By: by.Name, ScheduledFor: now.UTC(), Request: request}, nil
}

// fired is the part of folding in a trigger that needs the rest of the skill.
func (sk *Skill) fired(trigger *events.TriggerFired) {
	// A draft's trace ends with its first trigger. That goes for every approved version,
	// since an earlier one's trigger may have been trimmed.
	for _, v := range sk.Versions {
		if v.approvedScan != "" {
			v.trace = ""
		}
	}
	if trigger.Cron != "" {
		sk.dueAfter = later(sk.dueAfter, trigger.ScheduledFor)
	}
	if last := sk.runs.latest(); last != nil && !sk.isCurrent(last) {
		sk.runs.waitingSince = logPoint{}
	}
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// Timetable is the triggers of one active version.
type Timetable struct {
	Skill, Digest, Agent string
	// Unassigned and Withheld say why the triggers wake nobody, and Damaged that they do not fire.
	Unassigned, Withheld, Damaged bool
	Crons                         []*schedule.Cron
}

// Timetables lists the triggers of the active versions, whether or not the gate is held.
func (s *State) Timetables(by Principal) (all []Timetable, err error) {
	if err := s.Authorize(by, Browse, Target{}); err != nil {
		return nil, err
	}
	for name := range s.Scheduled() {
		sk := s.skills[name]
		if sk.canSee(by, sk.Active) {
			agent, assigned := s.activeAgent(sk.holder)
			all = append(all, Timetable{
				Skill: name, Digest: sk.Active.Digest, Agent: sk.Agent, Crons: slices.Clone(sk.crons),
				Unassigned: !assigned, Withheld: assigned && sk.Active.Level > agent.Ceiling, Damaged: sk.Damage != "",
			})
		}
	}
	return all, nil
}
