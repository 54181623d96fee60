package inbox

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/agent/treewatch"
)

const parallelDrafts = 8

type watcher struct {
	Options
	server Server
	roots  []string
	tree   *treewatch.Tree
	drafts map[string]*draft // by folder
	away   bool              // the last pass could not send everything
}

// pass answers every folder that has settled since it was last answered.
func (w *watcher) pass(ctx context.Context) error {
	settled := w.survey()
	holders := w.holders()
	var due []*draft
	for _, d := range settled {
		switch holder := holders[d.name]; {
		case d.fault != nil:
			w.refuse(d, d.fault)
		case holder != d && holder.digest != d.digest:
			d.sent = false
			w.refuse(d, fmt.Errorf("%s: duplicate name %q: %s has it too, and was changed later; rename or remove one", d.dir, d.name, holder.dir))
		case !d.sent && (d.digest != d.taken || d.refusal != ""):
			due = append(due, d)
		}
	}
	if w.away {
		// So that a few drafts that always fail cannot hold up the rest.
		rand.Shuffle(len(due), func(i, j int) { due[i], due[j] = due[j], due[i] })
	}
	return w.send(ctx, due)
}

// send gives up for this pass once a round of drafts has gone unanswered.
func (w *watcher) send(ctx context.Context, drafts []*draft) error {
	senders, ctx := errgroup.WithContext(ctx)
	senders.SetLimit(parallelDrafts)
	ctx, giveUp := context.WithCancel(ctx)
	defer giveUp()
	var turn sync.Mutex
	unanswered := 0
	for _, d := range drafts {
		senders.Go(func() error {
			bundle := d.bundle(ctx)
			if bundle == nil {
				return nil
			}
			receipt, err := w.server.Submit(ctx, bundle, w.Submit)
			w.Heartbeat()
			turn.Lock()
			defer turn.Unlock()
			switch {
			case err == nil:
				d.sent, d.taken, d.refusal = true, d.digest, ""
				removeNote(d.dir)
				w.Report(Outcome{Kind: Taken, Path: d.dir, Receipt: receipt})
			case api.CodeOf(err) == api.Unauthenticated:
				return err
			case api.IsRefused(err):
				d.sent = true
				w.refuse(d, err)
			case ctx.Err() == nil:
				if unanswered++; unanswered == 1 && !w.away {
					w.Report(Outcome{Kind: Unreachable, Path: d.dir, Err: err})
				}
				if unanswered == parallelDrafts {
					giveUp()
				}
			}
			return nil
		})
	}
	err := senders.Wait()
	w.away = unanswered > 0
	return err
}

// bundle reads the folder again, so that only the drafts in flight are in
// memory. It is nil if the folder has changed since it settled.
func (d *draft) bundle(ctx context.Context) *skill.Bundle {
	if ctx.Err() != nil {
		return nil
	}
	bundle, err := skill.Read(d.dir)
	if err != nil || bundle.Digest() != d.digest {
		return nil
	}
	return bundle
}

func (w *watcher) refuse(d *draft, why error) {
	if refusal := d.digest + why.Error(); d.refusal != refusal {
		d.refusal = refusal
		w.Report(Outcome{Kind: Refused, Path: d.dir, Err: why, Note: writeNote(d.dir, why)})
	}
}
