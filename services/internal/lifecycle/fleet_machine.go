package lifecycle

import (
	"iter"
	"slices"
	"time"
	"unique"

	"github.com/skillbus/skillbus/pkg/api"
)

// machine sets one report beside the state, for one viewer.
type machine struct {
	*Report
	s      *State
	viewer Principal
	agent  Principal
	// fullyVisible says that the viewer may see all of it, and not only the skills that
	// they oversee.
	fullyVisible bool
	// unreliable is the machine's state, or "" if its report is recent.
	unreliable api.MachineState
	expired    bool
}

// machines yields the reports that by may see any part of.
func (s *State) machines(by Principal, reports []*Report, now time.Time) iter.Seq[machine] {
	return func(yield func(machine) bool) {
		for _, r := range reports {
			if m := s.machine(by, r, now); (m.fullyVisible || by.Role == api.Reviewer) && !yield(m) {
				return
			}
		}
	}
}

func (s *State) machine(by Principal, r *Report, now time.Time) machine {
	m := machine{Report: r, s: s, viewer: by, fullyVisible: by.seesAll(), expired: r.IsExpired(now)}
	a := s.accounts.byName[r.stored.Agent]
	if a == nil || a.id != r.stored.Principal {
		// The name is another's by now, or a restore has taken it away.
		a = &account{id: r.stored.Principal, name: r.stored.Agent, role: api.Agent}
	}
	m.agent, m.fullyVisible = s.principalOf(a), m.fullyVisible || a.actsFor(by)
	switch {
	case !a.hasToken():
		m.unreliable = api.MachineLockedOut
	case a.isPaused():
		m.unreliable = api.MachinePaused
	case r.stored.Unreported:
		m.unreliable = api.MachineNotReporting
	case m.expired:
		m.unreliable = api.MachineExpired
	case now.Sub(r.Seen) > silentAfter:
		m.unreliable = api.MachineSilent
	}
	return m
}

func (m machine) canSee(name string) bool { return m.fullyVisible || m.viewer.oversees(name) }

// ungated is nothing for a viewer who may not see it.
func (m machine) ungated() (some []api.UngatedItem, count int) {
	if !m.fullyVisible || m.expired {
		return nil, 0
	}
	return m.stored.Ungated, m.stored.UngatedCount
}

// receives reports whether the active version of sk belongs in this folder.
func (m machine) receives(sk *Skill) bool {
	return m.unreliable != api.MachineLockedOut && m.unreliable != api.MachinePaused && sk.belongsIn(m.stored.Project) && sk.deliveredTo(m.agent) != nil
}

// lacks is false wherever a skill's absence means nothing: a checkout need not
// have every skill of its project.
func (m machine) lacks(sk *Skill) bool {
	complete := !m.stored.Unreported && m.stored.Omitted == 0 && m.stored.Project == ""
	return complete && m.receives(sk) && len(m.holding(sk.Name)) == 0
}

// deliverable yields each skill that the agent may receive, perhaps twice.
func (m machine) deliverable(yield func(*Skill) bool) {
	for _, tree := range m.s.index.of(m.agent, "") {
		more := true
		tree.Ascend(func(sk *Skill) bool {
			more = !m.canSee(sk.Name) || yield(sk)
			return more
		})
		if !more {
			return
		}
	}
}

func (m machine) stateOf(held api.Held) api.HoldingState {
	sk := m.s.skills[held.Name]
	isReceived := sk != nil && m.receives(sk)
	if isReceived && sk.Active.Digest == held.Digest {
		if held.Edited {
			return api.HoldingEdited
		}
		return api.HoldingCurrent
	}
	switch v := sk.Version(held.Digest); {
	case v != nil && (v.revoked || v.isErased()):
		return api.HoldingRevoked
	case isReceived:
		return api.HoldingOutdated
	}
	return api.HoldingWithdrawn
}

// isBehind compares one skill with the delivery, or for nil every skill.
func (m machine) isBehind(sk *Skill) bool {
	isStale := func(h unique.Handle[api.Held]) bool {
		return m.canSee(h.Value().Name) && m.stateOf(h.Value()) != api.HoldingCurrent
	}
	if sk != nil {
		return slices.ContainsFunc(m.holding(sk.Name), isStale) || m.lacks(sk)
	}
	if slices.ContainsFunc(m.held, isStale) {
		return true
	}
	// All that it holds is current, so counting mostly saves the search.
	wanted := 0
	for sk := range m.deliverable {
		if m.receives(sk) {
			wanted++
		}
	}
	if m.fullyVisible && wanted == len(m.held) {
		return false
	}
	for sk := range m.deliverable {
		if m.lacks(sk) {
			return true
		}
	}
	return false
}

// describe lists one skill, or for nil every skill.
func (m machine) describe(only *Skill) api.Machine {
	d := api.Machine{
		ID: m.ID, Agent: m.agent.Name, Host: m.stored.Host, Folder: m.stored.Folder, LastSeen: m.Seen, State: m.unreliable,
		Behind: m.isBehind(only), Skills: []api.Holding{}, Omitted: m.stored.Omitted, CountsLoads: m.stored.CountsLoads && !m.expired,
	}
	d.Ungated, d.UngatedCount = m.ungated()
	if m.fullyVisible && !m.expired {
		d.Problem = m.stored.Problem
	}
	switch {
	case m.unreliable != "":
	case m.stored.Problem != "":
		d.State = api.MachineFailing
	case d.Behind:
		d.State = api.MachineBehind
	default:
		d.State = api.MachineCurrent
	}
	held, wanted := m.held, iter.Seq[*Skill](m.deliverable)
	if only != nil {
		held, wanted = m.holding(only.Name), slices.Values([]*Skill{only})
	}
	for _, h := range held {
		if m.canSee(h.Value().Name) {
			d.Skills = append(d.Skills, m.describeHolding(h.Value()))
		}
	}
	for sk := range wanted {
		if m.lacks(sk) {
			d.Missing = append(d.Missing, sk.Name)
		}
	}
	slices.Sort(d.Missing)
	d.Missing = slices.Compact(d.Missing)
	return d
}

func (m machine) describeHolding(held api.Held) api.Holding {
	loads := m.loadsOf(held.Name)
	return api.Holding{
		Name: held.Name, Digest: held.Digest, Version: m.s.versionNumber(m.viewer, held), State: m.stateOf(held),
		Loads: int(loads.Count), LastLoad: m.lastLoad(loads),
	}
}

func (s *State) versionNumber(by Principal, held api.Held) int {
	sk := s.skills[held.Name]
	if v := sk.Version(held.Digest); v != nil && sk.canSee(by, v) {
		return v.Number
	}
	return 0
}
