package lifecycle

import (
	"slices"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
)

// PublicSkills lists the active PUBLIC versions of the skills that were published
// as public. Each has its bare name, so of several with one bare name only an
// unscoped one is listed. A gate that is held lists none.
func (s *State) PublicSkills() []api.Listing {
	listings := []api.Listing{}
	if s.Held() != nil {
		return listings
	}
	for _, tree := range s.index.at(publishedKey) {
		tree.Ascend(func(sk *Skill) bool {
			if _, bare := skill.SplitName(sk.Name); sk.isPublic() && s.publicSkill(bare) == sk {
				listing := sk.listingFor(anonymous)
				listing.Name = bare
				listings = append(listings, listing)
			}
			return true
		})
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
