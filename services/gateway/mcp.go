package gateway

import (
	"bytes"
	"context"
	"io"
	"net/http"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/app"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/mcptools"
)

func serveMCP(w http.ResponseWriter, r *http.Request, c app.Caller) error {
	message, err := readBody(w, r, mcptools.MaxMessage, transferTimeout)
	if err != nil {
		return err
	}
	r.Body = io.NopCloser(bytes.NewReader(message))
	mcptools.ServeHTTP(w, r, mcpCaller{c})
	return nil
}

// mcpCaller gives a Caller the shape of a client.
type mcpCaller struct{ caller app.Caller }

func (m mcpCaller) Me(context.Context) (api.Token, error) { return m.caller.Token(), nil }

func (m mcpCaller) Submit(ctx context.Context, b *skill.Bundle, o api.SubmitOptions) (api.Receipt, error) {
	return m.caller.Submit(ctx, bus.Upload{Options: o, Inline: b.Pack()})
}

func (m mcpCaller) ShowRecent(ctx context.Context, name, digest string) (api.Detail, error) {
	name, err := m.caller.Resolve(name)
	if err != nil {
		return api.Detail{}, err
	}
	return m.caller.ShowRecent(ctx, name, digest)
}

func (m mcpCaller) Browse(_ context.Context, q api.CatalogQuery) (api.Catalog, error) {
	return m.caller.Catalog(q)
}

func (m mcpCaller) Choose(ctx context.Context, name string, choice api.Choice) (api.Listing, error) {
	return m.caller.Choose(ctx, name, choice)
}

func (m mcpCaller) Download(ctx context.Context, name, digest string) (*skill.Bundle, error) {
	return m.caller.Files(ctx, name, digest)
}
