package lifecycle

import (
	"strings"

	"github.com/skillbus/skillbus/pkg/api"
)

// minDigestPrefix is the fewest hex digits that name a version.
const minDigestPrefix = 8

// skill returns a skill that by may do an action to, or to its version with
// this digest. One that by may not see looks like none.
func (s *State) skill(by Principal, action Action, name, digest string) (*Skill, error) {
	if err := s.Authorize(by, action, Target{Skill: name, Digest: digest}); err != nil {
		return nil, err
	}
	if sk := s.skills[name]; sk != nil && sk.newestFor(by) != nil {
		return sk, nil
	}
	return nil, api.RefuseField(api.NotFound, "skill", "there is no skill named %q for %s", name, by.Name)
}

// canSee reports whether by may know of a version: an owner always, an agent if
// the skill is its own or shared and the version is within its ceiling.
func (sk *Skill) canSee(by Principal, v *Version) bool {
	return by.Role == api.Owner || by.Role == api.Agent && (sk.holder.is(by) || sk.Shared) && v.Level <= by.Ceiling
}

// canReadFiles reports whether by may read a version's files. No agent is handed text
// that it did not write and that no owner stands behind.
func (sk *Skill) canReadFiles(by Principal, v *Version) bool {
	return sk.canSee(by, v) && (by.Role == api.Owner || v.author.is(by) || v == sk.Active && sk.Damage == "")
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
	sk, err := s.skill(by, ReadSkills, name, "")
	if err != nil {
		return nil, nil, err
	}
	if digest == "" {
		return sk, sk.current(by), nil
	}
	hex := strings.TrimPrefix(strings.ToLower(digest), "sha256:")
	var found []*Version
	for _, v := range sk.Versions {
		if len(hex) >= minDigestPrefix && strings.HasPrefix(v.Digest, "sha256:"+hex) && sk.canSee(by, v) {
			found = append(found, v)
		}
	}
	switch len(found) {
	case 0:
		return nil, nil, noVersion(name, digest)
	case 1:
		return sk, found[0], nil
	}
	return nil, nil, api.Refuse(api.Conflict, "more than one version of %s has a digest that starts with %s; give all of it", name, hex)
}

func noVersion(name, digest string) error {
	return api.RefuseField(api.NotFound, "digest",
		"%s has no version with digest %.80q (give at least %d hex digits)", name, digest, minDigestPrefix)
}

// Open returns a version whose files by may read.
func (s *State) Open(by Principal, name, digest string) (Version, error) {
	sk, v, err := s.find(by, name, digest)
	if err != nil {
		return Version{}, err
	}
	if !sk.canReadFiles(by, v) {
		return Version{}, api.Refuse(api.Forbidden, "%s %s is not active, so only its author and owners may read it",
			name, api.ShortDigest(v.Digest))
	}
	return *v, nil
}
