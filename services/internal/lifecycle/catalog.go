package lifecycle

import (
	"cmp"
	"iter"

	"github.com/skillbus/skillbus/pkg/api"
)

// Catalog searches active versions. Unlike List it reads no other, so a pending
// draft neither hides a skill nor changes its listing.
func (s *State) Catalog(by Principal, q api.CatalogQuery) (api.Catalog, error) {
	viewer, err := s.catalogViewer(by, q.Agent)
	if err != nil {
		return api.Catalog{}, err
	}
	skills, badView := s.catalogView(viewer, q.Show)
	p, badPage := newSkillPage(q.Sort, q.After, PageSize(q.Limit, api.MaxCatalog))
	if err := cmp.Or(badView, badPage); err != nil {
		return api.Catalog{}, err
	}
	catalog, words, unlisted := api.Catalog{Skills: []api.Listing{}}, newSearch(q.Search), &Version{}
	for _, sk := range skills {
		v := unlisted
		if sk.isListedFor(viewer) {
			v = sk.Active
		}
		score, ok := words.score(sk.Name, &v.Manifest)
		if !ok {
			continue
		}
		key := sortKey{score: score, name: sk.Name}
		if q.Sort == api.ByNewest {
			key.listedAt = v.submitted
		}
		p.add(key)
		catalog.Total++
	}
	keys, next := p.result()
	for _, key := range keys {
		catalog.Skills = append(catalog.Skills, s.skills[key.name].listingFor(viewer))
	}
	catalog.NextAfter = next
	return catalog, nil
}

// catalogViewer returns by, or the agent that by chooses for, held to the ceiling of by.
func (s *State) catalogViewer(by Principal, agent string) (Principal, error) {
	if err := cmp.Or(s.Authorize(by, BrowseCatalog, Target{}), s.Held()); err != nil {
		return Principal{}, err
	}
	if agent == "" {
		return by, nil
	}
	viewer, err := s.agentToChooseFor(by, agent)
	viewer.Ceiling = min(viewer.Ceiling, by.Ceiling)
	return viewer, err
}

// catalogView returns the skills in one view of the catalogue, in no order.
func (s *State) catalogView(viewer Principal, view api.CatalogView) (skills []*Skill, _ error) {
	collect := func(from iter.Seq[*Skill], keep func(*Skill, Principal) bool) {
		for sk := range from {
			if keep(sk, viewer) {
				skills = append(skills, sk)
			}
		}
	}
	published, own := s.index.at(publishedKey, "").all, s.index.allCandidates(viewer)
	switch view {
	case api.ShowPublished:
		collect(published, (*Skill).isListedFor)
	case api.ShowAll:
		collect(published, (*Skill).isListedFor)
		collect(own, func(sk *Skill, by Principal) bool { return sk.published == nil && sk.isListedFor(by) })
	case "", api.ShowReceived:
		collect(own, func(sk *Skill, by Principal) bool { return sk.deliveredTo(by) != nil && sk.isListedFor(by) })
	case api.ShowAdded:
		// One that the agent no longer receives is named, so that it can be removed.
		collect(s.index.at(addedKey(viewer.Name), "").all, (*Skill).wasAddedBy)
	default:
		return nil, api.Refuse(api.Invalid, "%.40q is not a view of the catalogue; use received, published, added or all", view)
	}
	return skills, nil
}

// isOfferedTo reports whether the active version is in the catalogue for by.
func (sk *Skill) isOfferedTo(by Principal) bool {
	return sk.published != nil && sk.Active != nil && sk.Damage == "" && sk.Active.Level <= by.Ceiling
}

// isListedFor reports whether by may read the active version's listing.
func (sk *Skill) isListedFor(by Principal) bool {
	return !sk.Project && (sk.isOfferedTo(by) || sk.deliveredTo(by) != nil)
}

func (sk *Skill) listingFor(by Principal) api.Listing {
	listing := api.Listing{Name: sk.Name, Install: sk.installOf(by)}
	if sk.isListedFor(by) {
		m := sk.Active.Manifest
		listing.Digest, listing.Description = sk.Active.Digest, m.Description
		listing.Ceiling, listing.Category, listing.Tags = m.Ceiling, m.Category, m.Tags
	}
	return listing
}

func (sk *Skill) installOf(by Principal) api.Install {
	switch {
	case by.Role != api.Agent:
		return ""
	case sk.holder.is(by):
		return api.InstallOwn
	case sk.Shared:
		return api.InstallShared
	case sk.wasAddedBy(by):
		return api.InstallAdded
	}
	return api.InstallAvailable
}

// HasCatalog reports whether any skill is published.
func (s *State) HasCatalog() bool {
	return s.index[publishedKey] != nil && s.index[publishedKey].Len() > 0
}
