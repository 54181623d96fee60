package daemon

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"path/filepath"
	"time"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/services/agent/connect"
	"github.com/skillbus/skillbus/services/agent/folder"
	"github.com/skillbus/skillbus/services/agent/fspath"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/skillbus/datadir"
	"github.com/skillbus/skillbus/services/skillbus/term"
)

// connectionsInterval is how soon connect and connect --undo take effect.
const connectionsInterval = time.Second

// Connections looks after what skillbus connect has set up. Nobody asked for any of
// it on the command line, so no failure here stops the process.
type Connections struct {
	Agent
	// Synced is a folder that the caller keeps up to date itself, and HasRunner says
	// that the caller takes every trigger.
	Synced    string
	HasRunner bool
	// HoldDrafts is that of SkillsOptions.
	HoldDrafts bool
}

// parts holds what should be running, under names that change when it must restart.
type parts map[string]func(context.Context)

// Run follows the list of connections until ctx ends.
func (c Connections) Run(ctx context.Context) error {
	running := map[string]*Group{}
	for ctx.Err() == nil {
		wanted := c.parts()
		for name, group := range running {
			if wanted[name] == nil {
				if err := group.Stop(StopTimeout); err != nil {
					slog.Error(err.Error(), "part", name)
				}
				delete(running, name)
			}
		}
		for name, part := range wanted {
			if running[name] == nil {
				running[name] = NewGroup(func() {})
				running[name].Go(func(ctx context.Context) error {
					part(ctx)
					return nil
				})
			}
		}
		bus.Sleep(ctx, connectionsInterval)
	}
	for _, group := range running {
		group.cancel()
	}
	for _, group := range running {
		_ = group.group.Wait() // no part returns an error, and the caller bounds the wait
	}
	return nil
}

func (c Connections) parts() parts {
	wanted := parts{}
	all, err := connect.Connections(string(c.Data))
	if err != nil {
		wanted.addFailure("sync", fmt.Errorf("no connected agent is served: %w", err))
	}
	synced, _ := fspath.Real(c.Synced)
	for _, connection := range all {
		dir, err := filepath.EvalSymlinks(connection.Skills)
		_, gated := folder.InboxOf(connection.Skills)
		switch scope := folder.ScopeOf(connection.Skills); {
		case errors.Is(err, fs.ErrNotExist) && scope != "": // another branch may have skills
		case connection.Project != "" && scope == "" && !gated: // a sync would fill it with personal skills
			wanted.addFailure("sync", fmt.Errorf("the scope of %s is lost; run skillbus connect --project there again", connection.Project))
		case err != nil:
			wanted.addFailure("sync", fmt.Errorf("a connected folder is skipped: %w; run skillbus connect again, or with --undo", err))
		case c.Synced == "" || dir != synced:
			wanted["sync "+dir] = func(ctx context.Context) { c.sync(ctx, dir) }
		}
		if connection.Wake == "" || c.HasRunner {
			continue
		}
		if _, err := c.WakeCommand(connection.Wake); err != nil {
			wanted.addFailure("runner", fmt.Errorf("triggers wake nobody for %s: %w; "+
				"give another command with skillbus connect --wake", connection.Skills, err))
		} else {
			wanted["runner"] = c.wake
		}
	}
	return wanted
}

func (p parts) addFailure(part string, err error) {
	p[err.Error()] = func(ctx context.Context) { showFailure(ctx, part, err, func() bool { return false }) }
}

func (c Connections) sync(ctx context.Context, dir string) {
	term.Log("keeping the approved skills in " + term.Line(dir))
	keepRunning(ctx, "sync", func() error {
		return c.WithToken(ctx, "sync", "the sync of "+dir, func(ctx context.Context, server *client.Client) error {
			return WatchSkills(ctx, server, dir, SkillsOptions{
				Data: c.Data, HoldDrafts: c.HoldDrafts, Report: LogChange,
				Submitted: func(r api.Receipt) { RecordOrigin(c.Data, dir, r) },
			})
		})
	})
}

// wake reads the list for each run, so that a change to it ends no run.
func (c Connections) wake(ctx context.Context) {
	keepRunning(ctx, "runner", func() error {
		return c.Wake(ctx, func(run api.Run) ([]string, error) {
			all, err := connect.Connections(string(c.Data))
			if err != nil {
				return nil, err
			}
			connection, _ := connect.WakerOf(string(c.Data), all, run.Skill) // without one, the command is refused as empty
			return c.WakeCommand(connection.Wake)
		})
	})
}

// RecordOrigin notes that the new skills among the receipts came from a skills folder.
func RecordOrigin(data datadir.Dir, dir string, receipts ...api.Receipt) {
	var names []string
	for _, r := range receipts {
		if r.ActiveDigest == nil {
			names = append(names, r.Name)
		}
	}
	if len(names) == 0 || data == "" {
		return
	}
	if err := connect.RecordOrigin(string(data), dir, names...); err != nil {
		slog.Warn("another connection's command may wake these skills", "folder", dir, "error", err)
	}
}
