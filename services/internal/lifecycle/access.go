package lifecycle

import (
	"slices"
	"strings"

	"github.com/skillbus/skillbus/pkg/api"
)

// minDigestPrefix is the fewest hex digits that name a version.
const minDigestPrefix = 8

// require refuses unless by has one of the roles.
func require(by api.Token, deed string, roles ...api.Role) error {
	if slices.Contains(roles, by.Role) {
		return nil
	}
	return api.Refuse(api.Forbidden, "%s has the role %s and may not %s; that needs the token of an %s", by.Name, by.Role, deed, roles[0])
}

// ownersSkill returns the skill for a deed that only owners may do.
func (s *State) ownersSkill(by api.Token, name, deed string) (*Skill, error) {
	if err := require(by, deed, api.Owner); err != nil {
		return nil, err
	}
	return s.visible(by, name)
}

// visible returns a skill that by may see. A hidden one looks like none.
func (s *State) visible(by api.Token, name string) (*Skill, error) {
	if err := require(by, "read skills", api.Agent, api.Owner); err != nil {
		return nil, err
	}
	if sk := s.skills[name]; sk != nil && sk.newestFor(by) != nil {
		return sk, nil
	}
	return nil, api.Refuse(api.NotFound, "there is no skill named %q for %s; see skillbus list", name, by.Name)
}

// shows reports whether by may know of a version: an owner always, an agent if
// the skill is its own or shared and the version is within its ceiling.
func (sk *Skill) shows(by api.Token, v *Version) bool {
	return by.Role == api.Owner || by.Role == api.Agent && (sk.Agent == by.Name || sk.Shared) && v.Level <= by.Ceiling
}

// opens reports whether by may read a version's files. No agent is handed text
// that it did not write and that no owner stands behind.
func (sk *Skill) opens(by api.Token, v *Version) bool {
	return sk.shows(by, v) && (by.Role == api.Owner || v.Author == by.Name || v == sk.Active && sk.Damage == "")
}

// seenBy returns a version as by may see it: without the draft's own words,
// unless by may read its files.
func (sk *Skill) seenBy(by api.Token, v *Version) api.Version {
	seen := v.Version
	if !sk.opens(by, v) {
		seen.Manifest.Description, seen.Manifest.Version, seen.Manifest.Category, seen.Manifest.Tags = "", "", "", nil
	}
	return seen
}

// newestFor returns the newest version that by may know of, or nil.
func (sk *Skill) newestFor(by api.Token) (newest *Version) {
	if sk.shows(by, sk.Newest) {
		return sk.Newest
	}
	for _, v := range sk.Versions {
		if sk.shows(by, v) && (newest == nil || v.submitted > newest.submitted) {
			newest = v
		}
	}
	return newest
}

// find returns the version that a digest or its prefix names, or for "" the
// current one. A prefix that two versions share names neither, so an agent gains
// nothing by making one collide.
func (s *State) find(by api.Token, name, digest string) (*Skill, *Version, error) {
	sk, err := s.visible(by, name)
	if err != nil {
		return nil, nil, err
	}
	if digest == "" {
		return sk, sk.current(by), nil
	}
	hex := strings.TrimPrefix(strings.ToLower(digest), "sha256:")
	var found []*Version
	for _, v := range sk.Versions {
		if len(hex) >= minDigestPrefix && strings.HasPrefix(v.Digest, "sha256:"+hex) && sk.shows(by, v) {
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
	return api.Refuse(api.NotFound, "%s has no version with digest %.80q (give at least %d hex digits); see skillbus show %s", name, digest, minDigestPrefix, name)
}

// Open returns a version whose files by may read.
func (s *State) Open(by api.Token, name, digest string) (Version, error) {
	sk, v, err := s.find(by, name, digest)
	if err != nil {
		return Version{}, err
	}
	if !sk.opens(by, v) {
		return Version{}, api.Refuse(api.Forbidden, "%s %s is not active, so only its author and owners may read it", name, api.ShortDigest(v.Digest))
	}
	return *v, nil
}

// MaySubmit refuses a token that may not submit drafts.
func MaySubmit(by api.Token) error {
	return require(by, "submit a draft", api.Agent, api.Owner)
}

// MayReadEvents refuses a token that may not read the log.
func MayReadEvents(by api.Token) error {
	return require(by, "read events", api.Owner, api.Subscriber)
}

// MayRun refuses a token that may not carry out runs.
func MayRun(by api.Token) error { return require(by, "run skills", api.Agent) }

// MayReadStore refuses a token that may not verify or back up the store.
func MayReadStore(by api.Token) error {
	return require(by, "verify or back up the store", api.Owner)
}

// MaySeeDestinations refuses a token that may not know where notifications go.
func MaySeeDestinations(by api.Token) error {
	return require(by, "see where notifications go", api.Owner)
}
