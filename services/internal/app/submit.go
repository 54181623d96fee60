package app

import (
	"context"
	"log/slog"
	"net/url"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
)

// Submit sends a draft to the author. Its Inline bytes may be of any size,
// and may be overwritten.
func (c Caller) Submit(ctx context.Context, draft bus.Upload) (api.Receipt, error) {
	receipt, err := c.upload(ctx, draft)
	if err != nil {
		return receipt, err
	}
	name, digest := receipt.Name, receipt.Digest
	receipt.Location = c.gate.PublicURL + "/v1/skills/" + url.PathEscape(name) + "?" + url.Values{"digest": {digest}}.Encode()
	if !draft.Options.Wait || receipt.Scanned && !receipt.AwaitsOpinion {
		return receipt, nil
	}
	// The author may be another process, and ahead of this one.
	if err := c.gate.Log.CatchUp(ctx); err != nil {
		return receipt, err
	}
	settled := func(s *lifecycle.State) bool {
		v := s.Skill(name).Version(digest)
		return v.Scan != "" && !v.AwaitsOpinion || v.Standing != api.Pending // No scan follows a decision, or a newer draft.
	}
	// Turning the second opinion off also settles it.
	if err := c.await(ctx, settled, lifecycle.About(name), lifecycle.About(events.Server)); err != nil {
		return receipt, err
	}
	receipt.Summary, err = c.Summary(name, digest)
	return receipt, err
}

func (c Caller) upload(ctx context.Context, upload bus.Upload) (api.Receipt, error) {
	if err := c.Authorize(lifecycle.Submit, lifecycle.Target{}); err != nil {
		return api.Receipt{}, err
	}
	if len(upload.Inline) > bus.MaxInline {
		staged, err := c.gate.Archives.Stage(ctx, upload.Inline)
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
