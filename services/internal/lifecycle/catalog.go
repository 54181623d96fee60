package lifecycle

import (
	"cmp"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
)

// Catalog searches active versions. Unlike List it reads no other, so a pending
// draft neither hides a skill nor changes its listing.
func (s *State) Catalog(by Principal, q api.CatalogQuery) (api.Catalog, error) {
	err := cmp.Or(s.Authorize(by, BrowseCatalog, Target{}), s.Held())
	viewer := by
	if err == nil && q.Agent != "" {
		viewer, err = s.agentToChooseFor(by, q.Agent)
		viewer.Ceiling = min(viewer.Ceiling, by.Ceiling)
	}
	if err != nil {
		return api.Catalog{}, err
	}
	found, err := s.searchCatalog(viewer, q)
	if err != nil {
		return api.Catalog{}, err
	}
	page, next, err := pageOf(found, q.Sort, q.After, cmp.Or(max(q.Limit, 0), api.MaxCatalog))
	catalog := api.Catalog{Skills: []api.Listing{}, Total: len(found), NextAfter: next}
	for _, key := range page {
		catalog.Skills = append(catalog.Skills, s.skills[key.name].listingFor(viewer))
	}
	return catalog, err
}

func (s *State) searchCatalog(viewer Principal, q api.CatalogQuery) (found []sortKey, _ error) {
	trees, inView := s.index.at(publishedKey), func(sk *Skill) bool { return sk.isListedFor(viewer) }
	switch q.Show {
	case api.ShowPublished:
	case api.ShowAll:
		trees = append(trees, s.index.of(viewer, "")...)
	case "", api.ShowReceived:
		trees, inView = s.index.of(viewer, ""), func(sk *Skill) bool { return sk.deliveredTo(viewer) != nil && sk.isListedFor(viewer) }
	case api.ShowAdded:
		// One that the agent no longer receives is named, so that it can be removed.
		trees, inView = s.index.at(addedKey(viewer.Name)), func(sk *Skill) bool { return sk.wasAddedBy(viewer) }
	default:
		return nil, api.Refuse(api.Invalid, "%.40q is not a view of the catalogue; use received, published, added or all", q.Show)
	}
	words, unlisted := newSearch(q.Search), &events.Manifest{}
	for _, tree := range trees {
		tree.Ascend(func(sk *Skill) bool {
			if !inView(sk) {
				return true
			}
			m, arrived := unlisted, uint64(0)
			if sk.isListedFor(viewer) {
				m = &sk.Active.Manifest
			}
			if m != unlisted && q.Sort == api.ByNewest {
				arrived = sk.Active.submitted
			}
			if score, ok := words.score(sk.Name, m); ok {
				found = append(found, sortKey{score, arrived, sk.Name}.in(q.Sort))
			}
			return true
		})
	}
	return inOrder(found), nil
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
