package pages

import "github.com/skillbus/skillbus/services/internal/lifecycle"

// navLink is a tab in the header, after Skills.
type navLink struct {
	Path, Section, Label string
	// needs is what one must be allowed, to be offered the tab.
	needs lifecycle.Action
}

var navLinks = []navLink{
	{"/runs", "runs", "Runs", lifecycle.Browse},
	{"/schedule", "schedule", "Schedule", lifecycle.Browse},
	{"/tokens", "tokens", "Tokens", lifecycle.ListTokens},
}

func (v request) nav() (links []navLink) {
	for _, link := range navLinks {
		if v.may(link.needs, lifecycle.Target{}) {
			links = append(links, link)
		}
	}
	return links
}
