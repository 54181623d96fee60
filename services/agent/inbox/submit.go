package inbox

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/agent/folder"
	"github.com/skillbus/skillbus/services/agent/treewatch"
)

const parallelDrafts = 8

type watcher struct {
	Options
	server  Server
	roots   []string
	tree    *treewatch.Tree
	drafts  map[string]*draft // by folder
	offline bool              // the last pass could not send everything

	anyBlocked   bool // some draft has had to wait for another
	retryBlocked atomic.Bool
}

// submitChanged submits or refuses every folder that has changed and settled.
func (w *watcher) submitChanged(ctx context.Context) error {
	settled := w.refresh()
	newest := w.newestByName()
	if w.retryBlocked.Swap(false) {
		for _, d := range w.drafts {
			d.sent = d.sent && !d.blocked
		}
	}
	var due []*draft
	for _, d := range settled {
		switch winner := newest[d.name]; {
		case d.err != nil:
			w.refuse(d, d.err)
		case winner != d && winner.digest != d.digest:
			d.sent = false
			w.refuse(d, fmt.Errorf("%s: duplicate name %q: %s has it too, and was changed later; rename or remove one", d.dir, d.name, winner.dir))
		case !d.sent && (d.digest != d.acceptedDigest || d.refusal != ""):
			due = append(due, d)
		}
	}
	if w.offline {
		// So that a few drafts that always fail cannot hold up the rest.
		rand.Shuffle(len(due), func(i, j int) { due[i], due[j] = due[j], due[i] })
	}
	return w.send(ctx, due)
}

// send stops early once parallelDrafts requests have had no response.
func (w *watcher) send(ctx context.Context, drafts []*draft) error {
	senders, ctx := errgroup.WithContext(ctx)
	senders.SetLimit(parallelDrafts)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var mu sync.Mutex
	unanswered := 0
	for _, d := range drafts {
		senders.Go(func() error {
			current := d.reread(ctx)
			if current == nil {
				return nil
			}
			receipt, err := current.Submit(ctx, w.server, w.Submit)
			w.Heartbeat()
			mu.Lock()
			defer mu.Unlock()
			d.blocked = folder.IsBlocked(err)
			w.anyBlocked = w.anyBlocked || d.blocked
			switch {
			case err == nil:
				d.sent, d.acceptedDigest, d.refusal = true, d.digest, ""
				removeNote(d.dir)
				w.Report(Outcome{Kind: Taken, Path: d.dir, Receipt: receipt})
			case api.CodeOf(err) == api.Unauthenticated:
				return err
			case api.IsRefused(err):
				d.sent = true
				w.refuse(d, err)
			case ctx.Err() == nil:
				if unanswered++; unanswered == 1 && !w.offline {
					w.Report(Outcome{Kind: Unreachable, Path: d.dir, Err: err})
				}
				if unanswered == parallelDrafts {
					cancel()
				}
			}
			return nil
		})
	}
	err := senders.Wait()
	w.offline = unanswered > 0
	return err
}

// reread reads the folder again, so that only the drafts in flight are in
// memory. It is nil if the folder has changed since it settled.
func (d *draft) reread(ctx context.Context) *folder.Draft {
	if ctx.Err() != nil {
		return nil
	}
	current, err := folder.ReadDraft(d.dir)
	if err != nil || current.Digest() != d.digest {
		return nil
	}
	return current
}

func (w *watcher) refuse(d *draft, why error) {
	if refusal := d.digest + why.Error(); d.refusal != refusal {
		d.refusal = refusal
		w.Report(Outcome{Kind: Refused, Path: d.dir, Err: why, Note: writeNote(d.dir, why)})
	}
}
