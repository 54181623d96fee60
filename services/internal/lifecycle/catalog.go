package lifecycle

import (
	"slices"
	"strings"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
)

// Catalog searches what by receives. Unlike List, it reads active versions
// alone, so a pending draft neither hides a skill nor changes its listing.
func (s *State) Catalog(by Principal, search string) (api.Catalog, error) {
	delivery, err := s.Delivery(by, "")
	catalog := api.Catalog{Skills: []api.Listing{}}
	words := strings.Fields(strings.ToLower(search))
	for _, delivered := range delivery.Active {
		if sk := s.skills[delivered.Name]; sk.matches(by, sk.Active, api.Query{}, words) {
			catalog.Total++
			if catalog.Total <= api.MaxCatalog {
				catalog.Skills = append(catalog.Skills, sk.listing())
			}
		}
	}
	return catalog, err
}

func (sk *Skill) listing() api.Listing {
	return api.Listing{Name: sk.Name, Digest: sk.Active.Digest, Description: sk.Active.Manifest.Description}
}

// anonymous has the rights of someone without a token: those of an agent that
// has no skills of its own and the lowest ceiling.
var anonymous = Principal{ID: "?", Name: "?", Role: api.Agent, Ceiling: skill.Public}

// PublicSkills lists the active, shared, PUBLIC versions, in order of name.
// Each has its bare name, so of several with one bare name only an unscoped one
// is listed.
func (s *State) PublicSkills() []api.Listing {
	delivery, _ := s.delivery(anonymous, "") // a gate that is held lists none
	listings := slices.Grow([]api.Listing{}, len(delivery.Active))
	for _, delivered := range delivery.Active {
		listing := s.skills[delivered.Name].listing()
		_, listing.Name = skill.SplitName(delivered.Name)
		if s.publicSkill(listing.Name) == s.skills[delivered.Name] {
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

func (s *State) publicSkill(bare string) *Skill {
	public := slices.DeleteFunc(s.withBareName(bare), func(sk *Skill) bool { return sk.Project || sk.deliveredTo(anonymous) == nil })
	for _, sk := range public {
		if sk.Name == bare || len(public) == 1 {
			return sk
		}
	}
	return nil
}
