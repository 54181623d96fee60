// Package inbox submits the skills in watched folders as they are written.
//
// It writes nothing inside a skill's folder. A refusal goes into a file beside
// it, where the agent sees it and the digest does not.
package inbox

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/agent/folder"
	"github.com/skillbus/skillbus/services/agent/treewatch"
)

const (
	minRetryDelay = 100 * time.Millisecond
	maxRetryDelay = 3 * time.Second
)

// Server is the part of a [client.Client] that takes drafts.
type Server interface {
	folder.Submitter
	ProjectDelivery(ctx context.Context, scope, lastETag string) (api.Delivery, error)
}

// Options adjust Watch.
type Options struct {
	// Submit goes with every draft. Its Watcher is always set.
	Submit api.SubmitOptions
	// Settle is how long a folder must be still before it is submitted. The
	// default is 1 s.
	Settle time.Duration
	// Report is called with each outcome, never concurrently.
	Report func(Outcome)
	// Heartbeat is called every few seconds unless the work is stuck.
	Heartbeat func()
}

// Outcome is what became of a folder.
type Outcome struct {
	Kind    Kind
	Path    string
	Receipt api.Receipt // if Taken
	Err     error       // if Refused or Unreachable
	Note    string      // the file that holds a refusal, if one could be written
}

// Kind is the kind of an Outcome.
type Kind string

// The kinds of outcome.
const (
	Taken       Kind = "taken" // Receipt.Changed is false if the skill has had this digest before
	Refused     Kind = "refused"
	Unreachable Kind = "unreachable" // reported once; the drafts are sent when the server answers
)

// Watch submits every skill at or under the paths, and each one again when it
// has changed, until ctx ends; it then returns nil. Of several folders with one
// skill name, it takes the last to be modified and refuses the rest. It retries
// while the server is unreachable or another draft is in the way, and fails if the token is refused.
func Watch(ctx context.Context, server Server, paths []string, o Options) error {
	roots, err := rootsOf(paths)
	if err != nil {
		return err
	}
	tree, err := treewatch.New(cmp.Or(o.Settle, time.Second), roots...)
	if err != nil {
		return err
	}
	defer tree.Close()
	o.Submit.Watcher = true
	if o.Report == nil {
		o.Report = func(Outcome) {}
	}
	if o.Heartbeat == nil {
		o.Heartbeat = func() {}
	}
	w := &watcher{Options: o, server: server, roots: roots, tree: tree}
	var polling sync.WaitGroup
	defer polling.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	decided := make(chan struct{}, 1)
	followDecisions := sync.OnceFunc(func() { polling.Go(func() { w.pollDecisions(ctx, decided) }) })

	delays := backoff.ExponentialBackOff{InitialInterval: minRetryDelay, Multiplier: 2, MaxInterval: maxRetryDelay}
	for ctx.Err() == nil {
		if err := w.submitChanged(ctx); err != nil {
			return err
		}
		if w.anyBlocked {
			followDecisions()
		}
		var retry <-chan time.Time
		if w.offline {
			retry = time.After(delays.NextBackOff())
		} else {
			delays.Reset()
		}
		o.Heartbeat()
		if err := tree.Wait(ctx, decided, retry, o.Heartbeat); err != nil {
			return err
		}
	}
	return nil
}

// pollDecisions signals whenever an owner may have decided on a draft.
func (w *watcher) pollDecisions(ctx context.Context, decided chan<- struct{}) {
	for etag := ""; ctx.Err() == nil; {
		delivery, err := w.server.ProjectDelivery(ctx, "", etag)
		if err == nil {
			etag = delivery.ETag
			w.retryBlocked.Store(true)
			select {
			case decided <- struct{}{}:
			default:
			}
			continue
		}
		select {
		case <-ctx.Done():
		case <-time.After(maxRetryDelay):
		}
	}
}

func rootsOf(paths []string) ([]string, error) {
	var roots []string
	for _, path := range paths {
		info, err := os.Stat(path)
		switch {
		case err != nil:
			return nil, fmt.Errorf("cannot watch %s; check the path, or create the folder: %w", path, err)
		case info.IsDir():
			roots = append(roots, filepath.Clean(path))
		case skill.IsSkillFile(filepath.Base(path)):
			roots = append(roots, filepath.Dir(path))
		default:
			return nil, fmt.Errorf("cannot watch %s, which is not a folder; give a skill's folder, or one that holds skills", path)
		}
	}
	return roots, nil
}
