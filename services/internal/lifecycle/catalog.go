package lifecycle

import (
	"cmp"
	"slices"

	"github.com/skillbus/skillbus/pkg/api"
)

// Catalog searches active versions. Unlike List it reads no other, so a pending
// draft neither hides a skill nor changes its listing.
func (s *State) Catalog(by Principal, q api.CatalogQuery) (api.Catalog, error) {
	err := cmp.Or(s.Authorize(by, BrowseCatalog, Target{}), s.Held())
	viewer := by
	if err == nil && q.Agent != "" {
		viewer, err = s.chooser(by, q.Agent)
		viewer.Ceiling = min(viewer.Ceiling, by.Ceiling)
	}
	if err != nil {
		return api.Catalog{}, err
	}
	found, err := s.searchCatalog(viewer, q.Show, newSearch(q.Search))
	catalog := api.Catalog{Skills: []api.Listing{}, Total: len(found)}
	limit := min(cmp.Or(max(q.Limit, 0), api.MaxCatalog), api.MaxPage)
	found = slices.DeleteFunc(found, func(sk *Skill) bool { return sk.Name <= q.After })
	if len(found) > limit {
		found, catalog.NextAfter = found[:limit], found[limit-1].Name
	}
	for _, sk := range found {
		catalog.Skills = append(catalog.Skills, sk.listingFor(viewer))
	}
	return catalog, err
}

func (s *State) searchCatalog(viewer Principal, view api.CatalogView, words *search) ([]*Skill, error) {
	matches := func(sk *Skill) bool { return sk.isListedFor(viewer) && words.finds(sk.Name, &sk.Active.Manifest) }
	switch view {
	case "", api.ShowReceived:
		return collect(s.index.of(viewer, ""), func(sk *Skill) bool { return sk.deliveredTo(viewer) != nil && matches(sk) }), nil
	case api.ShowPublished:
		return collect(s.index.at(publishedKey), matches), nil
	case api.ShowAll:
		return collect(append(s.index.of(viewer, ""), s.index.at(publishedKey)...), matches), nil
	case api.ShowAdded:
		// One that the agent no longer receives is named, so that it can be removed.
		return collect(s.index.at(addedKey(viewer.Name)), func(sk *Skill) bool {
			return sk.wasAddedBy(viewer) && (matches(sk) || words.finds(sk.Name, nil))
		}), nil
	}
	return nil, api.Refuse(api.Invalid, "%.40q is not a view of the catalogue; use received, published, added or all", view)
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
