package lifecycle

import (
	"iter"
	"slices"
	"strings"
	"time"
	"unique"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
)

// fleetView is the state as one viewer sees it during one request.
type fleetView struct {
	s      *State
	viewer Principal
	now    time.Time
	// shared has the result of sharedVersions, which many machines have in common.
	shared map[sharedKey][]unique.Handle[api.Held]
}

type sharedKey struct {
	ceiling      skill.Level
	fullyVisible bool
}

func (s *State) viewFleet(by Principal, now time.Time) *fleetView {
	return &fleetView{s: s, viewer: by, now: now, shared: map[sharedKey][]unique.Handle[api.Held]{}}
}

// machine sets one report beside the state.
type machine struct {
	*Report
	*fleetView
	agent Principal
	// fullyVisible says that the viewer may see all of it, and not only the skills that
	// they oversee.
	fullyVisible bool
	// unreliable says why the report cannot be relied on, and is "" if it can.
	unreliable api.MachineState
	expired    bool
}

// machines yields the reports that the viewer may see any part of.
func (view *fleetView) machines(reports []*Report) iter.Seq[*machine] {
	return func(yield func(*machine) bool) {
		for _, r := range reports {
			m := view.machine(r)
			if (m.fullyVisible || view.viewer.Role == api.Reviewer) && !yield(m) {
				return
			}
		}
	}
}

func (view *fleetView) machine(r *Report) *machine {
	a := view.s.accounts.byName[r.stored.Agent]
	if a == nil || a.id != r.stored.Principal {
		// The name is another's by now, or a restore has taken it away.
		a = &account{id: r.stored.Principal, name: r.stored.Agent, role: api.Agent}
	}
	m := &machine{
		Report: r, fleetView: view, agent: view.s.principalOf(a),
		fullyVisible: view.viewer.seesAll() || a.actsFor(view.viewer), expired: r.IsExpired(view.now),
	}
	switch {
	case !a.hasToken():
		m.unreliable = api.MachineLockedOut
	case a.isPaused():
		m.unreliable = api.MachinePaused
	case r.stored.Unreported:
		m.unreliable = api.MachineNotReporting
	case m.expired:
		m.unreliable = api.MachineExpired
	case view.now.Sub(r.Seen) > silentAfter:
		m.unreliable = api.MachineSilent
	}
	return m
}

func (m *machine) canSee(name string) bool { return m.fullyVisible || m.viewer.oversees(name) }

// ungated is nothing for a viewer who may not see it.
func (m *machine) ungated() (some []api.UngatedItem, count int) {
	if !m.fullyVisible || m.expired {
		return nil, 0
	}
	return m.stored.Ungated, m.stored.UngatedCount
}

func (m *machine) isFailing() bool { return m.unreliable == "" && m.stored.Problem != "" }

func (m *machine) hasWorkingToken() bool {
	return m.unreliable != api.MachineLockedOut && m.unreliable != api.MachinePaused
}

// receives reports whether the active version of sk belongs in this folder.
func (m *machine) receives(sk *Skill) bool {
	return m.hasWorkingToken() && sk.belongsIn(m.stored.Project) && sk.deliveredTo(m.agent) != nil
}

// shouldListAll is false wherever a skill's absence means nothing: a checkout need not
// have every skill of its project.
func (m *machine) shouldListAll() bool {
	return m.hasWorkingToken() && !m.stored.Unreported && m.stored.Omitted == 0 && m.stored.Project == ""
}

func (m *machine) lacks(sk *Skill) bool {
	return m.shouldListAll() && m.receives(sk) && len(m.holding(sk.Name)) == 0
}

// deliverable yields each skill that the viewer sees and the agent may receive.
func (m *machine) deliverable(yield func(*Skill) bool) {
	for sk := range m.s.index.allCandidates(m.agent) {
		if m.canSee(sk.Name) && !yield(sk) {
			return
		}
	}
}

func (m *machine) stateOf(held api.Held) api.HoldingState {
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

func (m *machine) isStale(h unique.Handle[api.Held]) bool {
	return m.canSee(h.Value().Name) && m.stateOf(h.Value()) != api.HoldingCurrent
}

// isBehind compares one skill with the delivery, or for nil every skill.
func (m *machine) isBehind(only *Skill) bool {
	switch {
	case only != nil:
		return slices.ContainsFunc(m.holding(only.Name), m.isStale) || m.lacks(only)
	case !m.shouldListAll():
		return slices.ContainsFunc(m.held, m.isStale)
	case m.agent.Role != api.Agent:
		return slices.ContainsFunc(m.held, m.isStale) || m.lacksAny(m.deliverable)
	}
	// Every page counts the whole fleet, most of whose skills are shared. Both lists are
	// in order of name, so those take one comparison each.
	shared := m.sharedVersions()
	for _, h := range m.held {
		if len(shared) > 0 && h == shared[0] {
			shared = shared[1:]
			continue
		}
		if skipped := len(shared) > 0 && h.Value().Name > shared[0].Value().Name; skipped || m.isStale(h) {
			return true
		}
	}
	return len(shared) > 0 || m.lacksAny(m.s.index.unsharedOf(m.agent.Name, "").all)
}

func (m *machine) lacksAny(skills iter.Seq[*Skill]) bool {
	for sk := range skills {
		if m.canSee(sk.Name) && m.lacks(sk) {
			return true
		}
	}
	return false
}

// sharedVersions lists by name what an agent's own folder should hold of the shared skills.
func (m *machine) sharedVersions() []unique.Handle[api.Held] {
	key := sharedKey{m.agent.Ceiling, m.fullyVisible}
	versions, known := m.shared[key]
	if known {
		return versions
	}
	for sk := range m.s.index.ofAudience(allAgents, "").all {
		if m.canSee(sk.Name) && m.receives(sk) {
			versions = append(versions, unique.Make(api.Held{Name: sk.Name, Digest: sk.Active.Digest}))
		}
	}
	slices.SortFunc(versions, func(a, b unique.Handle[api.Held]) int { return strings.Compare(a.Value().Name, b.Value().Name) })
	m.shared[key] = versions
	return versions
}

// describe lists one skill, or for nil every skill.
func (m *machine) describe(only *Skill) api.Machine {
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
	return d
}

func (m *machine) describeHolding(held api.Held) api.Holding {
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
