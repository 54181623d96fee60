package lifecycle

import (
	"slices"
	"strings"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
)

// Resolve returns the full name that by means. An exact full name wins, and a
// bare one stands for the only skill of that name that by may see. A name that
// matches nothing is returned as it is, for the next rule to refuse.
func (s *State) Resolve(by Principal, name string) (string, error) {
	return s.resolve(name, func(sk *Skill) bool { return sk.newestFor(by) != nil })
}

func (s *State) resolve(name string, isMeant func(*Skill) bool) (string, error) {
	var matches []string
	for _, sk := range s.withBareName(name) {
		if isMeant(sk) {
			matches = append(matches, sk.Name)
		}
	}
	switch {
	case len(matches) == 0 || slices.Contains(matches, name):
		return name, nil
	case len(matches) == 1:
		return matches[0], nil
	}
	slices.Sort(matches)
	return "", api.Refuse(api.Conflict, "%d skills are named %s; give a full name, such as %s",
		len(matches), name, strings.Join(matches[:min(len(matches), 5)], " or "))
}

// withBareName returns a new list of the skills of this name, in any scope or none.
func (s *State) withBareName(bare string) []*Skill {
	skills := slices.Clone(s.byBareName[bare])
	if sk := s.skills[bare]; sk != nil {
		skills = append(skills, sk)
	}
	return skills
}

// DraftName returns the full name of the skill that a draft belongs to.
func (s *State) DraftName(by Principal, d Draft) (string, error) {
	bare := d.Manifest.Name
	if d.Scope != "" {
		return skill.JoinName(d.Scope, bare), s.checkScope(by, d.Scope, bare)
	}
	if d.Project {
		return "", api.RefuseField(api.Invalid, "scope", "a project's skill needs a scope")
	}
	agent := by.primary()
	if named := s.accounts.byName[d.Agent]; named.isActive() && named.role == api.Agent && named.isManagedBy(by) {
		agent = s.principalOf(named)
	}
	own := skill.JoinName(agent.Name, bare)
	// Versions of two skills can have one digest, so the order matters.
	for _, sk := range slices.Concat([]*Skill{s.skills[own], s.skills[bare]}, s.byBareName[bare]) {
		if base := sk.Version(d.Base); base != nil && !sk.Project && sk.canSee(by, base) {
			return sk.Name, nil
		}
	}
	if !hasOwnScope(agent.Role) {
		return bare, nil
	}
	if sk := s.skills[own]; sk != nil && sk.holder.is(agent) {
		return own, nil
	}
	// An owner may update, for any agent, a skill that no agent holds.
	sk := s.skills[bare]
	if sk == nil || sk.takesDraftsFrom(agent) || by.Role == api.Owner && sk.holder.role != api.Agent {
		return bare, nil
	}
	return own, nil
}

// hasOwnScope reports whether a draft whose name another holds goes into a scope
// of its author's name.
func hasOwnScope(role api.Role) bool { return role == api.Agent || role == api.Member }

// checkScope keeps the scope of each agent and member free for them.
func (s *State) checkScope(by Principal, scope, name string) error {
	if err := checkScopeName(scope); err != nil {
		return err
	}
	isNew := s.skills[skill.JoinName(scope, name)] == nil
	if a := s.accounts.byName[scope]; a != nil && hasOwnScope(a.role) && !a.isManagedBy(by) && isNew {
		return api.RefuseField(api.Forbidden, "scope", "the scope %s is kept for the holder of that name; choose another", scope)
	}
	return nil
}

func checkScopeName(scope string) error {
	if folded, err := skill.FoldName(scope); err != nil || folded != scope || scope == "" {
		return api.RefuseField(api.Invalid, "scope", "%.80q is not a scope; use 1 to 64 lowercase ASCII letters, digits and single hyphens", scope)
	}
	return nil
}

// belongsIn reports whether a skill is meant for the checkout of the project
// with this scope, or for "" an agent's own folder.
func (sk *Skill) belongsIn(project string) bool {
	if project == "" {
		return !sk.Project
	}
	scope, _ := skill.SplitName(sk.Name)
	return scope == project
}
