package app

import (
	"bytes"
	"context"
	"io"
	"log/slog"
	"net/url"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
)

// stagedTimeout allows for the wait behind other large skills.
const stagedTimeout = 30 * time.Second

// Submit sends a draft to the author. Its Inline bytes may be of any size.
func (c Caller) Submit(ctx context.Context, draft bus.Upload) (api.Receipt, error) {
	return c.SubmitFrom(ctx, draft, bytes.NewReader(draft.Inline), int64(len(draft.Inline)))
}

// SubmitFrom is Submit for a draft whose bytes, at most limit of them, are still to be
// read. It holds little of a large one at a time.
func (c Caller) SubmitFrom(ctx context.Context, draft bus.Upload, body io.Reader, limit int64) (api.Receipt, error) {
	receipt, err := c.upload(ctx, draft, body, limit)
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

func (c Caller) upload(ctx context.Context, upload bus.Upload, body io.Reader, limit int64) (api.Receipt, error) {
	if err := c.Authorize(lifecycle.Submit, lifecycle.Target{}); err != nil {
		return api.Receipt{}, err
	}
	start := bytes.NewBuffer(make([]byte, 0, min(limit, bus.MaxInline)+1+bytes.MinRead))
	if _, err := start.ReadFrom(io.LimitReader(body, bus.MaxInline+1)); err != nil {
		return api.Receipt{}, err
	}
	upload.Inline = start.Bytes()
	if start.Len() > bus.MaxInline {
		staged, err := c.gate.Archives.Stage(ctx, io.MultiReader(start, body), limit)
		if staged.ID != "" {
			defer c.deleteStaged(ctx, staged)
		}
		if err != nil {
			return api.Receipt{}, err
		}
		upload.Staged, upload.Inline = &staged, nil
		return bus.SubmitCommand.AskWithin(ctx, stagedTimeout, c.gate.Bus, c.Credential, upload)
	}
	return bus.SubmitCommand.Ask(ctx, c.gate.Bus, c.Credential, upload)
}

func (c Caller) deleteStaged(ctx context.Context, staged bus.Staged) {
	if err := c.gate.Archives.Delete(context.WithoutCancel(ctx), staged.ID); err != nil {
		slog.WarnContext(ctx, "an upload is left for the sweep", "error", err)
	}
}
