package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/agent/connect"
	"github.com/skillbus/skillbus/services/agent/folder"
	"github.com/skillbus/skillbus/services/skillbus/daemon"
	"github.com/skillbus/skillbus/services/skillbus/datadir"
	"github.com/skillbus/skillbus/services/skillbus/render"
	"github.com/skillbus/skillbus/services/skillbus/term"
)

// maxConcurrentRequests keeps a server's workers busy from one command.
const maxConcurrentRequests = 16

// batch is what became of the skills that one command submitted.
type batch struct {
	accepted []submitted
	refused  int
}

type submitted struct {
	api.Receipt
	Path            string          `json:"path"`
	InstallWarnings []skill.Message `json:"install_warnings,omitempty"`
}

// submitAll submits every skill at or under the paths and prints each refusal.
// An error means that the server could not take the rest.
func submitAll(ctx context.Context, c *client.Client, paths []string, options api.SubmitOptions) (batch, error) {
	dirs, problems := skill.Find(paths...)
	if len(dirs)+len(problems) == 0 {
		return batch{}, invalid(fmt.Errorf("there is no SKILL.md at or under %s; start one with skillbus new NAME", strings.Join(paths, ", ")))
	}
	return submitFolders(ctx, c, folder.ReadDraft, dirs, problems, options)
}

type readFunc func(dir string) (*folder.Draft, error)

// submitFolders is submitAll for what [skill.Find] has found.
func submitFolders(ctx context.Context, c *client.Client, read readFunc, dirs []string, problems []*skill.Error, options api.SubmitOptions) (batch, error) {
	s := submitter{client: c, read: read, options: options, submissions: make([]submission, len(dirs)), last: map[string]*submission{}}
	progress := term.NewProgress("submitting", len(dirs))
	requests, ctx := errgroup.WithContext(ctx)
	requests.SetLimit(maxConcurrentRequests)
	for i, dir := range dirs {
		s.submissions[i] = submission{dir: dir, named: make(chan struct{}), done: make(chan struct{})}
		requests.Go(func() error {
			defer progress.Step()
			return s.submit(ctx, i)
		})
	}
	err := requests.Wait()
	progress.Clear()

	b := batch{accepted: []submitted{}, refused: len(problems)}
	for _, problem := range problems {
		render.Refusal(problem.Path, problem)
	}
	for _, t := range s.submissions {
		if t.refusal != nil {
			render.Refusal(t.dir, t.refusal)
			b.refused++
		} else if t.receipt.Name != "" {
			render.LeftOut(t.receipt)
			render.InstallWarnings(t.dir, t.warnings)
			b.accepted = append(b.accepted, submitted{t.receipt, t.dir, t.warnings})
		}
		if t.replaces != "" && t.receipt.Changed {
			fmt.Fprintf(os.Stderr, "%s: %s has the same name as %s, and is the newer draft\n",
				t.receipt.Name, term.Line(t.dir), term.Line(t.replaces))
		}
	}
	return b, err
}

// submitter sends folders in parallel, except that those with the same skill
// name go in order, so that the same one ends up the newest each time.
type submitter struct {
	client      *client.Client
	read        readFunc
	options     api.SubmitOptions
	submissions []submission
	// last is the latest submission with each name. Submissions use it in
	// order: each waits for the previous one to close named.
	last map[string]*submission
	// noScanner is set once a wait for a scan or a second opinion has run out.
	noScanner atomic.Bool
}

type submission struct {
	dir         string
	named, done chan struct{}
	replaces    string
	receipt     api.Receipt
	warnings    []skill.Message
	refusal     error
}

func (s *submitter) submit(ctx context.Context, i int) error {
	t := &s.submissions[i]
	defer close(t.done)
	var manifest skill.Manifest
	draft, err := s.read(t.dir)
	if err == nil {
		manifest, err = draft.Submittable()
	}
	if i > 0 {
		<-s.submissions[i-1].named
	}
	earlier := s.last[manifest.Name]
	s.last[manifest.Name] = t
	close(t.named)
	if err != nil {
		t.refusal = skill.In(t.dir, err)
		return nil
	}
	t.warnings = skill.InstallWarnings(draft.Bundle, t.dir)
	if earlier != nil {
		<-earlier.done
		t.replaces = earlier.dir
	}

	options := s.options
	options.Wait = options.Wait && !s.noScanner.Load()
	t.receipt, err = draft.Submit(ctx, s.client, options)
	if api.IsRefused(err) && api.CodeOf(err) != api.Unauthenticated {
		t.refusal = err
		return nil
	}
	if err == nil && (!t.receipt.Scanned || t.receipt.AwaitsOpinion) {
		s.noScanner.Store(true)
	}
	return err
}

func (b batch) print(asJSON bool) error {
	if asJSON {
		return term.PrintJSON(b.accepted)
	}
	summaries := make([]api.Summary, len(b.accepted))
	for i, s := range b.accepted {
		summaries[i] = s.Summary
	}
	return render.Summaries(summaries)
}

// status sums the batch up, and returns the error that its exit status needs.
func (b batch) status(options api.SubmitOptions) error {
	var flagged, unscanned int
	for _, s := range b.accepted {
		if s.Flagged {
			flagged++
		} else if !s.Scanned {
			unscanned++
		}
	}
	if len(b.accepted)+b.refused > 1 {
		fmt.Fprintf(os.Stderr, "%d taken, %d of them flagged; %d refused\n", len(b.accepted), flagged, b.refused)
	}
	if options.Wait && unscanned > 0 {
		fmt.Fprintf(os.Stderr, "%s still to be scanned; check that a scanner is running with skillbus status\n", term.Count(unscanned, "draft"))
	}
	return failIf(b.refused > 0)
}

// recordOrigin notes that the new skills came from a skills folder, so that its
// connection's command wakes them.
func (b batch) recordOrigin(dir string) {
	receipts := make([]api.Receipt, len(b.accepted))
	for i, s := range b.accepted {
		receipts[i] = s.Receipt
	}
	daemon.RecordOrigin(datadir.Default(), dir, receipts...)
}

// recordConnectedOrigins is recordOrigin for those that lie in a connection's folders.
func (b batch) recordConnectedOrigins() {
	connections, _ := connect.Connections(string(datadir.Default())) // serve reports the fault
	for _, c := range connections {
		held := slices.DeleteFunc(slices.Clone(b.accepted), func(s submitted) bool { return !c.Holds(s.Path) })
		batch{accepted: held}.recordOrigin(c.Skills)
	}
}
