package lifecycle

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/skillbus/skillbus/pkg/api"
)

// FleetUse says how much each active skill that by oversees is used. A skill is
// unused only if every machine that may hold it counts loads.
func (s *State) FleetUse(by Principal, reports []*Report, now time.Time) (api.FleetUse, error) {
	if err := s.Authorize(by, Review, Target{}); err != nil {
		return api.FleetUse{}, err
	}
	uses := map[string]*api.SkillUse{}
	for name, sk := range s.skills {
		if sk.Active != nil && by.oversees(name) {
			uses[name] = &api.SkillUse{Name: name, LastRun: sk.lastRun()}
		}
	}
	for m := range s.viewFleet(by, now).machines(reports) {
		m.addUse(uses)
	}
	all := api.FleetUse{Skills: make([]api.SkillUse, 0, len(uses))}
	for _, use := range uses {
		switch since := now.Add(-reportLifetime); {
		case use.LastLoad.After(since) || use.LastRun.After(since):
			use.Verdict = api.Used
		case use.Machines > 0 && use.Counting == use.Machines:
			use.Verdict = api.Unused
		default:
			use.Verdict = api.UseUnknown
		}
		all.Skills = append(all.Skills, *use)
	}
	order := []api.UseVerdict{api.Unused, api.UseUnknown, api.Used}
	slices.SortFunc(all.Skills, func(a, b api.SkillUse) int {
		return cmp.Or(slices.Index(order, a.Verdict)-slices.Index(order, b.Verdict), strings.Compare(a.Name, b.Name))
	})
	return all, nil
}

func (m *machine) addUse(uses map[string]*api.SkillUse) {
	for _, h := range m.held {
		if use := uses[h.Value().Name]; use != nil {
			use.Machines++
			if m.stored.CountsLoads && !m.expired {
				use.Counting++
			}
		}
	}
	for _, counted := range m.stored.Loads {
		if use := uses[counted.Name]; use != nil {
			use.Loads += int(counted.Count)
			if last := m.lastLoad(counted); last.After(use.LastLoad) {
				use.LastLoad = last
			}
		}
	}
	if !m.stored.Unreported && m.stored.Omitted == 0 {
		return
	}
	for sk := range m.deliverable {
		if use := uses[sk.Name]; use != nil && m.receives(sk) && len(m.holding(sk.Name)) == 0 {
			use.Machines++
		}
	}
}

// lastRun is when an agent last started a run, or zero.
func (sk *Skill) lastRun() time.Time {
	for _, run := range slices.Backward(sk.runs.recent) {
		if !run.Started.IsZero() {
			return run.Started
		}
	}
	return time.Time{}
}
