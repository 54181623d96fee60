package mcptools

import (
	"context"
	"fmt"
	"slices"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
)

const maxQuery = 500

type query struct {
	Query string `json:"query,omitempty" jsonschema:"a word or two, a quoted phrase or a #tag, all of which must be in the name, description, category or tags; none lists every skill"`
}

type searchResult struct {
	Skills []api.Listing `json:"skills"`
	Total  int           `json:"total"`
	Next   string        `json:"next"`
}

func searchSkills(ctx context.Context, g Gate, in query) (searchResult, error) {
	if len(in.Query) > maxQuery {
		return searchResult{}, fmt.Errorf("the query has %d bytes, and the limit is %d; search for a word or two", len(in.Query), maxQuery)
	}
	catalog, err := g.Browse(ctx, api.CatalogQuery{Show: api.ShowAll, Search: in.Query, Sort: api.ByRelevance})
	answer := searchResult{catalog.Skills, catalog.Total, "Get one's instructions with read_skill."}
	for i, l := range answer.Skills {
		answer.Skills[i].Description, answer.Skills[i].Tags = truncate(l.Description, 1024), first(l.Tags)
	}
	if slices.ContainsFunc(answer.Skills, func(l api.Listing) bool { return l.Install == api.InstallAvailable }) {
		answer.Next += ` If its install is "available", first get it with add_skill, or with: skillbus add NAME.`
	}
	if catalog.Total == 0 {
		answer.Next = "No approved skill has all of those words. Try fewer, or write one with draft_skill."
	} else if catalog.Total > len(catalog.Skills) {
		answer.Next += " More skills match than are listed; add a word to find them."
	}
	return answer, err
}

type choiceResult struct {
	Name    string      `json:"name"`
	Install api.Install `json:"install" jsonschema:"own, shared or added if you have the skill, and available if you do not"`
	Next    string      `json:"next"`
}

// chooseSkill names no agent, so a person's token chooses nothing through a model.
func chooseSkill(added bool) func(context.Context, Gate, nameInput) (choiceResult, error) {
	return func(ctx context.Context, g Gate, in nameInput) (choiceResult, error) {
		name, err := skill.FoldFullName(in.Name)
		if err != nil {
			return choiceResult{}, err
		}
		listing, err := g.Choose(ctx, name, api.Choice{Added: added})
		answer := choiceResult{listing.Name, listing.Install, "You have it. Get its instructions with read_skill."}
		if listing.Install == api.InstallAvailable {
			answer.Next = "You no longer have it. Do not use it."
		}
		return answer, err
	}
}
