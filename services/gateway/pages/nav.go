package pages

import "github.com/skillbus/skillbus/services/internal/lifecycle"

// navLink is a tab in the header, after Skills.
type navLink struct {
	Path, Section, Label string
	// needs is what one must be allowed, to be offered the tab.
	needs lifecycle.Action
	// inUse, if set, keeps the tab out of sight until there is a use for it.
	inUse func(request) bool
}

// navLinks has what is used every day first. On a phone, the rest make a second row.
var navLinks = []navLink{
	{"/runs", "runs", "Runs", lifecycle.Browse, nil},
	{"/schedule", "schedule", "Schedule", lifecycle.Browse, nil},
	{"/fleet", "fleet", "Fleet", lifecycle.ReadFleet, request.hasAudience},
	{"/catalog", "catalog", "Catalogue", lifecycle.BrowseCatalog, request.HasCatalog},
	{"/sources", "sources", "Sources", lifecycle.ReadSources, request.hasSources},
	{"/activity", "activity", "Activity", lifecycle.ReadActivity, request.hasTeam},
	{"/tokens", "tokens", "Tokens", lifecycle.SignIn, nil},
}

func (v request) nav() (links []navLink) {
	for _, link := range navLinks {
		if v.may(link.needs, lifecycle.Target{}) && (link.inUse == nil || link.inUse(v)) {
			links = append(links, link)
		}
	}
	return links
}

// hasAudience reports whether a skill could go to anyone but one owner's one agent.
// Until then, the pages offer nothing for passing skills on.
func (v request) hasAudience() bool { return !v.IsSolo() }
