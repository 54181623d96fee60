package lifecycle

import (
	"cmp"
	"slices"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
)

// rights are what one group gives. A person in several may do what any one of them
// allows, so one group's ceiling never lifts another's role or scopes.
type rights struct {
	role    api.Role
	ceiling skill.Level
	scopes  []string
}

// rolePrecedence puts the auditor last, since the first rights also set the ceiling
// of what a person submits, and of their agents.
var rolePrecedence = []api.Role{api.Owner, api.Reviewer, api.Member, api.Auditor}

// rightsOf makes the provider's reviewers members too, so that they can connect their laptops.
func rightsOf(groups []events.Group) (all []rights) {
	for _, group := range groups {
		role, ceiling := api.Role(group.Role), levelOr(group.Ceiling, skill.Public)
		all = append(all, rights{role, ceiling, group.Scopes})
		if role == api.Reviewer {
			all = append(all, rights{api.Member, ceiling, nil})
		}
	}
	return all
}

// combineRights returns the rights of some groups, with those that a person is known by first.
func combineRights(groups []events.Group) (all []rights) {
	for _, r := range rightsOf(groups) {
		i := slices.IndexFunc(all, func(other rights) bool { return other.role == r.role && other.ceiling == r.ceiling })
		switch {
		case !r.role.IsPerson():
		case i < 0:
			all = append(all, r)
		case len(r.scopes) == 0 || len(all[i].scopes) == 0:
			all[i].scopes = nil
		default:
			all[i].scopes = slices.Compact(slices.Sorted(slices.Values(slices.Concat(all[i].scopes, r.scopes))))
		}
	}
	slices.SortFunc(all, func(a, b rights) int {
		return cmp.Or(slices.Index(rolePrecedence, a.role)-slices.Index(rolePrecedence, b.role), cmp.Compare(b.ceiling, a.ceiling))
	})
	if len(all) > 0 && all[0].role == api.Owner {
		// An owner may approve its own drafts, which must not reach to a reviewer's higher ceiling.
		return all[:1]
	}
	return all
}

// primary is p with only the rights that it is known by.
func (p Principal) primary() Principal {
	p.otherGroups = nil
	return p
}

// inAnyGroup reports whether p passes a test with the rights of any one of its groups.
func (p Principal) inAnyGroup(passes func(Principal) bool) bool {
	return passes(p.primary()) || slices.ContainsFunc(p.otherGroups, passes)
}
