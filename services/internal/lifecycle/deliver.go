package lifecycle

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/policy"
	"github.com/skillbus/skillbus/pkg/skill"
)

// DeliveryItem is one active skill in a delivery. It is good only for the state that
// it came from. Two that are common and equal read alike to all agents of one ceiling,
// so it can be the key of a cache.
type DeliveryItem struct {
	sk *Skill
	// hasDraft says that the receiver is told of a draft that waits. Nothing reads it:
	// it only keeps apart the items whose status differs.
	hasDraft bool
	common   bool
}

// IsCommon reports whether many agents may receive item.
func (item DeliveryItem) IsCommon() bool { return item.common }

// DeliveryItems lists what a skills folder of by's should hold, and names what it must
// not. That is its own folder, or the checkout of the project with this scope. The
// list reuses buffer.
func (s *State) DeliveryItems(by Principal, project string, buffer []DeliveryItem) (active []DeliveryItem, withdrawn []string, err error) {
	if err := cmp.Or(s.Authorize(by, ReadSkills, Target{}), s.Held()); err != nil {
		return nil, nil, err
	}
	active, withdrawn = buffer[:0], []string{}
	for sk := range s.index.allCandidates(by) {
		switch {
		case !sk.belongsIn(project):
		case sk.deliveredTo(by) != nil:
			common := by.Role == api.Agent && (sk.Shared || sk.published != nil)
			active = append(active, DeliveryItem{sk, sk.current(by) != sk.Active, common})
		case sk.Damage == "" && sk.newestFor(by) != nil && sk.decidedLast:
			withdrawn = append(withdrawn, sk.Name)
		}
	}
	slices.SortFunc(active, func(a, b DeliveryItem) int { return strings.Compare(a.sk.Name, b.sk.Name) })
	slices.Sort(withdrawn)
	return active, withdrawn, nil
}

// DescribeItem describes one of the DeliveryItems of by.
func (s *State) DescribeItem(by Principal, item DeliveryItem) (api.Delivered, api.Grant) {
	v := item.sk.Active
	return api.Delivered{Name: item.sk.Name, Digest: v.Digest, Unconfined: v.Unconfined}, s.grantOf(by, item.sk, v, v.Grant)
}

// DeliveryTag changes whenever the delivery to by may have. It is a position in the
// log, so every process gives the same one.
func (s *State) DeliveryTag(by Principal) string {
	at := s.deliveryPositions
	return strconv.FormatUint(max(at[wholeGate], at[topicOf(by.ID)], at[by.DeliveryTopic()]), 10)
}

// deliveredTo returns the version that by receives, or nil.
func (sk *Skill) deliveredTo(by Principal) *Version {
	if v := sk.Active; v != nil && sk.Damage == "" && v.Level <= by.Ceiling && sk.canSee(by, v) {
		return v
	}
	return nil
}

// Excluded lists the agents that a skill is meant for, and whose ceilings are below that
// of its version v. Its own agent comes first, and the others by name.
func (s *State) Excluded(sk *Skill, v *Version) (excluded []api.Exclusion) {
	if v.Level == skill.Public {
		return nil
	}
	check := func(a *account) {
		if agent, ok := s.activeAgent(a); ok && v.Level > agent.Ceiling {
			excluded = append(excluded, api.Exclusion{Agent: agent.Name, Ceiling: agent.Ceiling.String(), Loses: sk.deliveredTo(agent) != nil})
		}
	}
	others := sk.adders()
	if sk.Shared {
		others = s.accounts.byName
	}
	check(sk.holder)
	own := len(excluded)
	for _, a := range others {
		if a != sk.holder {
			check(a)
		}
	}
	slices.SortFunc(excluded[own:], func(a, b api.Exclusion) int { return strings.Compare(a.Agent, b.Agent) })
	return excluded
}

// Grant returns what a skill's active version may use in the hands of by.
func (s *State) Grant(by Principal, name string) (api.Grant, error) {
	sk, err := s.authorizedSkill(by, ReadSkills, name, "")
	if err != nil {
		return api.Grant{}, err
	}
	return s.activeGrant(by, sk), s.Held()
}

// RunGrant returns what a run may use: its own version's grant when it started,
// whichever is active by now. It is nothing unless the run is in progress and
// may go on.
func (s *State) RunGrant(by Principal, name, id string) (api.Grant, error) {
	if _, err := s.authorizedSkill(by, ReadSkills, name, ""); err != nil {
		return api.Grant{}, err
	}
	sk, run, err := s.findRun(by, name, id)
	if err != nil {
		return api.Grant{}, err
	}
	v := sk.Version(run.Digest)
	if v == nil || run.Status != api.RunRunning || sk.stopReason(run) != "" || v.Level > by.Ceiling {
		return api.Grant{}, api.Refuse(api.Conflict, "this run of %s is %s, and may use nothing", name, sk.describeRun(run).Status)
	}
	return s.grantOf(by, sk, v, run.grant), s.Held()
}

// activeGrant allows nothing unless by receives the active version.
func (s *State) activeGrant(by Principal, sk *Skill) api.Grant {
	if v := sk.deliveredTo(by); v != nil {
		return s.grantOf(by, sk, v, v.Grant)
	}
	return api.Grant{Name: sk.Name, Status: sk.status(sk.current(by)), Grant: policy.GrantOf(nil, skill.Public)}
}

// grantOf gives an unconfined version its agent's ceiling in place of its own.
func (s *State) grantOf(by Principal, sk *Skill, v *Version, permissions []events.Permission) api.Grant {
	grant := api.Grant{
		Name: sk.Name, Status: sk.status(sk.current(by)), Digest: v.Digest,
		Grant: policy.GrantOf(permissions, v.Level), Triggers: policy.Triggers(permissions),
	}
	if grant.Unconfined && by.Role == api.Agent {
		grant.Ceiling = by.Ceiling
	} else if grant.Unconfined {
		grant.Ceiling = s.principalOf(sk.holder).Ceiling
	}
	return grant
}
