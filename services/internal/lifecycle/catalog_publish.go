package lifecycle

import (
	"cmp"
	"slices"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
)

// publication is a skill's place in the catalogue. It outlasts versions, so those
// who added a revoked skill receive the next one that is approved.
type publication struct {
	public bool
	// adders are the agents that added the skill, by their principals' IDs.
	adders map[string]*account
}

// Publish offers a skill to every agent whose ceiling allows it, or takes it back
// from all who added it.
func (s *State) Publish(by Principal, name string, p api.Publication) (events.Data, error) {
	sk, err := s.authorizedSkill(by, Publish, name, "")
	if err != nil {
		return nil, err
	}
	level := cmp.Or(sk.Active, sk.Newest).Level
	switch {
	case !p.Published && p.Public:
		return nil, api.RefuseField(api.Invalid, "published", "only a published skill can be public")
	case p.Public && level > skill.Public:
		return nil, api.Refuse(api.Conflict, "%s is %s, and the public index lists only PUBLIC skills; publish it to agents alone", name, level)
	case p == sk.publication():
		return nil, nil
	case !p.Published:
		return &events.SkillUnpublished{By: by.Name}, nil
	case sk.Project:
		return nil, api.Refuse(api.Conflict, "%s belongs to a project, and is delivered nowhere else; submit a copy, and publish that", name)
	}
	return &events.SkillPublished{Public: p.Public, By: by.Name}, nil
}

func (sk *Skill) publication() api.Publication {
	return api.Publication{Published: sk.published != nil, Public: sk.published != nil && sk.published.public}
}

// adders is empty for a skill that is not published.
func (sk *Skill) adders() map[string]*account {
	if sk.published == nil {
		return nil
	}
	return sk.published.adders
}

func (s *State) published(sk *Skill, e events.Event, data *events.SkillPublished) {
	if sk.published == nil {
		sk.published = &publication{}
		s.index.insert(publishedKey, sk)
	}
	sk.published.public = data.Public
	sk.addHistory(e, "", EventSummary{By: data.By, Public: data.Public})
}

func (s *State) unpublished(sk *Skill, e events.Event, data *events.SkillUnpublished) {
	for _, agent := range sk.adders() {
		s.setAdded(sk, e, agent, false)
	}
	sk.published = nil
	s.index.remove(publishedKey, sk)
	sk.addHistory(e, "", EventSummary{By: data.By})
}

// PublicSkills lists the active PUBLIC versions of the skills that were published
// as public. Each has its bare name, so of several with one bare name only an
// unscoped one is listed. A gate that is held lists none.
func (s *State) PublicSkills() []api.Listing {
	listings := []api.Listing{}
	if s.Held() != nil {
		return listings
	}
	for sk := range s.index.at(publishedKey, "").all {
		if _, bare := skill.SplitName(sk.Name); sk.isPublic() && s.publicSkill(bare) == sk {
			listing := sk.listingFor(anonymous)
			listing.Name = bare
			listings = append(listings, listing)
		}
	}
	return listings
}

// OpenPublic returns a version that PublicSkills lists. Any other skill looks
// like none.
func (s *State) OpenPublic(name string) (Version, error) {
	if sk := s.publicSkill(name); sk != nil && s.Held() == nil {
		return *sk.Active, nil
	}
	return Version{}, api.Refuse(api.NotFound, "the public index has no such skill")
}

// anonymous is someone without a token, who has no role and the lowest ceiling.
var anonymous = Principal{Ceiling: skill.Public}

func (sk *Skill) isPublic() bool { return sk.publication().Public && sk.isOfferedTo(anonymous) }

func (s *State) publicSkill(bare string) *Skill {
	public := slices.DeleteFunc(s.withBareName(bare), func(sk *Skill) bool { return !sk.isPublic() })
	for _, sk := range public {
		if sk.Name == bare || len(public) == 1 {
			return sk
		}
	}
	return nil
}
