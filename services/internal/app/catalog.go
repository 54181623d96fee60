package app

import (
	"context"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/store"
)

// Catalog searches active versions.
func (c Caller) Catalog(q api.CatalogQuery) (api.Catalog, error) {
	return query(c, (*lifecycle.State).Catalog, q)
}

// Publish says whether agents may add a skill.
func (c Caller) Publish(ctx context.Context, name string, p api.Publication) (api.Summary, error) {
	return askAbout(ctx, c, bus.PublishCommand, name, p)
}

// Choose adds a published skill to what an agent receives, or removes it. It takes
// a bare name too, since Resolve knows only the skills that the caller already has.
func (c Caller) Choose(ctx context.Context, name string, choice api.Choice) (api.Listing, error) {
	name, err := query2(c, (*lifecycle.State).ResolveChoice, name, choice)
	if err != nil {
		return api.Listing{}, err
	}
	return askAbout(ctx, c, bus.ChooseCommand, name, choice)
}

// Choosers names the agents whose skills the caller may choose.
func (c Caller) Choosers() []string {
	return viewAs(c, (*lifecycle.State).Choosers)
}

// HasCatalog reports whether any skill is published.
func (c Caller) HasCatalog() bool {
	return view(c.gate, (*lifecycle.State).HasCatalog)
}

// PublicSkills lists what anyone may install, if the owner has turned that on.
func (g *Gate) PublicSkills(ctx context.Context) ([]api.Listing, error) {
	return store.Read(ctx, g.Log, func(s *lifecycle.State) ([]api.Listing, error) { return s.PublicSkills(), nil })
}

// PublicFiles returns the files of one of the PublicSkills.
func (g *Gate) PublicFiles(ctx context.Context, name string) (*skill.Bundle, error) {
	v, err := store.Read(ctx, g.Log, func(s *lifecycle.State) (lifecycle.Version, error) { return s.OpenPublic(name) })
	if err != nil {
		return nil, err
	}
	return g.files(ctx, v)
}
