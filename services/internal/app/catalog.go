package app

import (
	"context"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/store"
)

// Catalog searches the active versions that the caller receives.
func (c Caller) Catalog(search string) (api.Catalog, error) {
	return store.Peek(c.gate.Log, func(s *lifecycle.State) (api.Catalog, error) { return s.Catalog(c.Principal, search) })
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
	return g.Archives.Bundle(ctx, v.Archive, v.Digest)
}
