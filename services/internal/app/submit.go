package app

import (
	"context"
	"log/slog"
	"net/url"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/store"
)

// Submit hands the tar archive of a skill's folder to the author.
func (c Caller) Submit(ctx context.Context, archive []byte, options api.SubmitOptions) (api.Receipt, error) {
	receipt, err := c.upload(ctx, bus.Upload{Options: options, Inline: archive})
	if err != nil {
		return receipt, err
	}
	name, digest := receipt.Name, receipt.Digest
	receipt.Location = c.gate.Location(receipt)
	if !options.Wait || receipt.Scanned {
		return receipt, nil
	}
	// The author may be another process, and ahead of this one.
	if err := c.gate.Log.CatchUp(ctx); err != nil {
		return receipt, err
	}
	settled := func(s *lifecycle.State) bool {
		v := s.Skill(name).Version(digest)
		return v.Scan != "" || v.Standing != api.Pending // No scan follows a decision, or a newer draft.
	}
	if err := c.await(ctx, settled); err != nil {
		return receipt, err
	}
	receipt.Summary, err = store.Peek(c.gate.Log, func(s *lifecycle.State) (api.Summary, error) { return s.Summary(c.Principal, name, digest) })
	return receipt, err
}

// Location is the URL of a receipt's draft in the HTTP API.
func (g *Gate) Location(r api.Receipt) string {
	return g.PublicURL + "/v1/skills/" + url.PathEscape(r.Name) + "?" + url.Values{"digest": {r.Digest}}.Encode()
}

func (c Caller) upload(ctx context.Context, upload bus.Upload) (api.Receipt, error) {
	if err := c.Authorize(lifecycle.Submit, lifecycle.Target{}); err != nil {
		return api.Receipt{}, err
	}
	if len(upload.Inline) > bus.MaxInline {
		staged, err := c.gate.Archives.Put(ctx, upload.Inline)
		if err != nil {
			return api.Receipt{}, err
		}
		defer func() {
			if err := c.gate.Archives.Delete(context.WithoutCancel(ctx), staged.ID); err != nil {
				slog.WarnContext(ctx, "an upload is left for the sweep", "error", err)
			}
		}()
		upload.Staged, upload.Inline = &staged, nil
	}
	return bus.SubmitCommand.Ask(ctx, c.gate.Bus, c.Credential, upload)
}
