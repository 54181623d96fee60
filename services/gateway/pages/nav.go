package pages

import "github.com/skillbus/skillbus/services/internal/lifecycle"

// navLink is a tab in the header, after Skills.
type navLink struct {
	Path, Section, Label string
	// needs is what one must be allowed, to be offered the tab.
	needs lifecycle.Action
}

// navLinks has what is used every day first. On a phone, the rest make a second row.
var navLinks = []navLink{
	{"/runs", "runs", "Runs", lifecycle.Browse},
	{"/schedule", "schedule", "Schedule", lifecycle.Browse},
	{"/fleet", "fleet", "Fleet", lifecycle.ReadFleet},
	{"/catalog", "catalog", "Catalogue", lifecycle.BrowseCatalog},
	{"/sources", "sources", "Sources", lifecycle.ReadSources},
	{"/activity", "activity", "Activity", lifecycle.ReadActivity},
	{"/tokens", "tokens", "Tokens", lifecycle.SignIn},
}

// navConditions keeps a tab out of sight, by its section, until there is a use for it.
var navConditions = map[string]func(request) bool{
	"catalog":  request.HasCatalog,
	"activity": request.hasTeam,
	"fleet":    request.hasAudience,
	"sources":  request.hasSources,
}

func (v request) nav() (links []navLink) {
	for _, link := range navLinks {
		useful := navConditions[link.Section]
		if v.may(link.needs, lifecycle.Target{}) && (useful == nil || useful(v)) {
			links = append(links, link)
		}
	}
	return links
}

// hasAudience reports whether a skill could go to anyone but one owner's one agent.
// Until then, the pages offer nothing for passing skills on.
func (v request) hasAudience() bool { return !v.IsSolo() }
