package lifecycle

import (
	"slices"
	"strings"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
)

// minDigestPrefix is the fewest hex digits that name a version.
const minDigestPrefix = 8

// authorizedSkill returns a skill that by may do an action to, or to its version with
// this digest. One that by may not see looks like none.
func (s *State) authorizedSkill(by Principal, action Action, name, digest string) (*Skill, error) {
	if err := s.Authorize(by, action, Target{Skill: name, Digest: digest}); err != nil {
		return nil, err
	}
	if sk := s.skills[name]; sk != nil && sk.newestFor(by) != nil {
		return sk, nil
	}
	return nil, api.RefuseField(api.NotFound, "skill", "there is no skill named %q for %s", name, by.Name)
}

// seesAll reports whether p may read every skill.
func (p Principal) seesAll() bool {
	return p.Role == api.Owner || p.Role == api.Auditor || p.Role == api.Reviewer && len(p.Scopes) == 0 ||
		slices.ContainsFunc(p.otherGroups, Principal.seesAll)
}

// oversees reports whether p may read all of the skill with this full name,
// whatever p's ceiling. A skill with no scope is in no reviewer's list of scopes.
func (p Principal) oversees(name string) bool {
	if p.Role != api.Reviewer || p.seesAll() {
		return p.seesAll()
	}
	scope, _ := skill.SplitName(name)
	return slices.Contains(p.Scopes, scope) || slices.ContainsFunc(p.otherGroups, func(other Principal) bool { return other.oversees(name) })
}

// canSee reports whether by may know of a version. Those who do not oversee the
// skill see, within their ceilings, an agent its own, shared and added skills,
// and a person what they or their agents hold or wrote.
func (sk *Skill) canSee(by Principal, v *Version) bool {
	switch {
	case by.oversees(sk.Name):
		return true
	case v.Level > by.Ceiling:
		return false
	case by.Role == api.Agent:
		return sk.holder.is(by) || sk.Shared || sk.showsToAdder(by, v)
	}
	return by.Role.IsPerson() && (sk.holder.actsFor(by) || v.author.actsFor(by))
}

// showsToAdder hides other agents' drafts from one that only added the skill, since any
// agent may add it.
func (sk *Skill) showsToAdder(by Principal, v *Version) bool {
	return sk.wasAddedBy(by) && (v == sk.Active || v.approvedScan != "" || v.author.is(by))
}

// canReadFiles reports whether by may read a version's files. No agent is handed text
// that it did not write and that nobody has approved.
func (sk *Skill) canReadFiles(by Principal, v *Version) bool {
	answersFor := by.oversees(sk.Name) || by.Role.IsPerson() && sk.holder.actsFor(by)
	return sk.canSee(by, v) && (answersFor || v.author.actsFor(by) || v == sk.Active && sk.Damage == "")
}

// seenBy returns a version as by may see it: without the draft's own words,
// unless by may read its files.
func (sk *Skill) seenBy(by Principal, v *Version) api.Version {
	seen := v.Version
	if by.Role == api.Agent {
		seen.Origin = nil
	}
	if base := sk.Version(v.Base); base != nil && !sk.canSee(by, base) {
		seen.Base = ""
	}
	if !sk.canReadFiles(by, v) {
		seen.Manifest.Description, seen.Manifest.Version, seen.Manifest.Category, seen.Manifest.Tags = "", "", "", nil
	}
	return seen
}

// newestFor returns the newest version that by may know of, or nil.
func (sk *Skill) newestFor(by Principal) (newest *Version) {
	if sk.canSee(by, sk.Newest) {
		return sk.Newest
	}
	for _, v := range sk.Versions {
		if sk.canSee(by, v) && (newest == nil || v.submitted > newest.submitted) {
			newest = v
		}
	}
	return newest
}

// find returns the version that a digest or its prefix names, or for "" the
// current one. A prefix that two versions share names neither, so an agent gains
// nothing by making one collide.
func (s *State) find(by Principal, name, digest string) (*Skill, *Version, error) {
	sk, err := s.authorizedSkill(by, ReadSkills, name, "")
	if api.CodeOf(err) == api.NotFound && s.skills[name].wasGiven(by, digest) {
		err = api.RefuseField(api.NotFound, api.TakenBackField, "%s is no longer given to %s", name, by.Name)
	}
	if err != nil {
		return nil, nil, err
	}
	if digest == "" {
		return sk, sk.current(by), nil
	}
	hex := strings.TrimPrefix(strings.ToLower(digest), "sha256:")
	prefix := "sha256:" + hex
	var found []*Version
	for _, v := range sk.Versions {
		if len(hex) >= minDigestPrefix && strings.HasPrefix(v.Digest, prefix) && sk.canSee(by, v) {
			found = append(found, v)
		}
	}
	switch len(found) {
	case 0:
		return nil, nil, refuseNoVersion(name, digest)
	case 1:
		return sk, found[0], nil
	}
	return nil, nil, api.Refuse(api.Conflict, "more than one version of %s has a digest that starts with %s; give all of it", name, hex)
}

func refuseNoVersion(name, digest string) error {
	return api.RefuseField(api.NotFound, "digest",
		"%s has no version with digest %.80q (give at least %d hex digits)", name, digest, minDigestPrefix)
}

// Open returns a version whose files by may read.
func (s *State) Open(by Principal, name, digest string) (Version, error) {
	sk, v, err := s.find(by, name, digest)
	if err != nil {
		return Version{}, err
	}
	if v.isErased() {
		return Version{}, refuseErased(api.NotFound, name, v.Digest)
	}
	if !sk.canReadFiles(by, v) {
		return Version{}, api.Refuse(api.Forbidden, "%s %s is not active, so only its author and reviewers may read it",
			name, api.ShortDigest(v.Digest))
	}
	return *v, nil
}
