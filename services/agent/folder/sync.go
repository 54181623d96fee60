// Package folder makes an agent's skills folder hold the approved skills, while
// the user and the skills themselves go on using it.
//
// An installed skill is compared with a stored copy of its version, by
// [skill.Baseline.Compare]. Edits are merged into the skill's working copy in
// the inbox, and the approved files are then rewritten one by one, so the
// skill's own files never move. A file is deleted only after it has been taken
// out of the folder and found to hold bytes that are kept elsewhere. Anything
// else that is in the way is moved aside and reported.
//
// The state is in a hidden sibling of the skills folder:
//
//	.skills.skillbus/record.json  what is installed
//	.skills.skillbus/confirmed    touched whenever the server confirms the record
//	.skills.skillbus/gate.json    the inbox, the originals and what was moved, if gated
//	.skills.skillbus/versions/    the archive of each installed version
//	.skills.skillbus/kept/        the own files of removed skills
//	.skills.skillbus/aside/       what was moved aside; never cleaned up
//	.skills.skillbus/loads/       a byte for each time that the hook saw a skill load
//	.skills.skillbus/work/        files on their way in or out
//
// A project's folder is only checked, and its state is in the user's
// configuration folder.
package folder

import (
	"cmp"
	"context"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/agent/treewatch"
)

// Server is the part of a [client.Client] that delivers skills.
type Server interface {
	ProjectDelivery(ctx context.Context, scope, lastETag string) (api.Delivery, error)
	Download(ctx context.Context, name, digest string) (*skill.Bundle, error)
	ShowRecent(ctx context.Context, name, digest string) (api.Detail, error)
	TokenID() string
}

// Options adjust Sync and Watch.
type Options struct {
	// Inbox holds the working copies. The default is a gated folder's own inbox.
	// With neither, edits are moved aside.
	Inbox string
	// Settle is how long a folder must be still before its edits are taken. The
	// default is 2 s.
	Settle time.Duration
	// Report is called with each change, one at a time.
	Report func(Change)
	// Heartbeat is called every few seconds unless the work is stuck, with the
	// reason that the folder is out of date, if there is one.
	Heartbeat func(error)
	// OnHoldings, which may be nil, is called after each pass that had a delivery.
	OnHoldings func(Holdings)
}

// Result describes a finished Sync.
type Result struct {
	Active int // skills in the folder that are approved
	Failed int // each reported as [Failed]
	// CheckedOnly says that git tracks the folder, so nothing was written.
	CheckedOnly bool
}

// Sync brings dir up to date once, creating it if need be. A skill that fails is
// reported and does not stop the rest; an error means that the job could not be
// done.
func Sync(ctx context.Context, server Server, dir string, o Options) (Result, error) {
	s, err := newSyncer(server, dir, o)
	if err != nil {
		return Result{}, err
	}
	defer s.close()
	_, s.watches = InboxOf(dir)
	for {
		p, err := s.runPass(ctx)
		if err != nil {
			return Result{}, err
		}
		if len(s.waiting) == 0 {
			return p.result(), nil
		}
		if err := cmp.Or(s.tree.Wait(ctx, nil, nil, s.heartbeat), ctx.Err()); err != nil {
			return Result{}, err
		}
	}
}

// syncer is what lasts from one pass over a folder to the next.
type syncer struct {
	Options
	server Server
	path   string // as given; a link in it may be repointed at any time

	last   *lastPass
	polled atomic.Pointer[pollAnswer] // the latest, until a pass takes it

	watches  bool
	tree     *treewatch.Tree      // set if watches
	watched  string               // the root of tree
	clean    map[string]time.Time // when each skill that needs no work last changed
	waiting  map[string]time.Time // since when each path has been left to settle
	reported map[string]bool      // the lasting states that the last pass reported
	err      error                // why the last pass left the folder out of date
	upgraded bool                 // a pass has found the first release's record
}

func newSyncer(server Server, dir string, o Options) (*syncer, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if o.Inbox != "" {
		if o.Inbox, err = resolveInbox(dir, o.Inbox); err != nil {
			return nil, err
		}
	}
	o.Settle = cmp.Or(o.Settle, 2*time.Second)
	if o.Report == nil {
		o.Report = func(Change) {}
	}
	if o.Heartbeat == nil {
		o.Heartbeat = func(error) {}
	}
	return &syncer{Options: o, server: server, path: dir, clean: map[string]time.Time{}, reported: map[string]bool{}}, nil
}

func (s *syncer) heartbeat() { s.Heartbeat(s.err) }

// watchTree starts or renews the watch of dir.
func (s *syncer) watchTree(dir string) error {
	if !s.watches {
		return nil
	}
	if s.tree != nil && s.watched == dir {
		s.tree.Changed(dir) // the watch is lost if the folder's parent is
		return nil
	}
	s.close()
	tree, err := treewatch.New(s.Settle, dir)
	s.tree, s.watched = tree, dir
	return err
}

func (s *syncer) close() {
	if s.tree != nil {
		s.tree.Close()
		s.tree = nil
		clear(s.clean)
	}
}
