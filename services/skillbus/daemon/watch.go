package daemon

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/shell"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/agent/folder"
	"github.com/skillbus/skillbus/services/agent/inbox"
	"github.com/skillbus/skillbus/services/agent/treewatch"
	"github.com/skillbus/skillbus/services/internal/telemetry"
	"github.com/skillbus/skillbus/services/skillbus/render"
)

// WatchSkills keeps the approved skills in dir. Edits there are moved to
// watchedInbox, which the caller watches, or else to a gated folder's own inbox.
// It watches the folder's own inbox in either case, also if dir is gated later.
func WatchSkills(ctx context.Context, c *client.Client, dir, watchedInbox string, report func(folder.Change), onReceipt func(api.Receipt)) error {
	watchers, ctx := errgroup.WithContext(ctx)
	callers, _ := treewatch.RealPath(watchedInbox)
	watched := map[string]bool{callers: watchedInbox != ""}
	watchOwnInbox := func() {
		inbox, gated := folder.InboxOf(dir)
		if !gated || watched[inbox] {
			return
		}
		watched[inbox] = true
		watchers.Go(func() error {
			if err := os.MkdirAll(inbox, 0o755); err != nil {
				return err
			}
			return WatchInbox(ctx, c, []string{inbox}, api.SubmitOptions{}, onReceipt)
		})
	}
	watchOwnInbox()
	watchers.Go(func() error {
		// A test of the whole binary has no other way to shorten its wait.
		override, _ := time.ParseDuration(os.Getenv("SKILLBUS_TEST_SYNC_STUCK_AFTER"))
		task := telemetry.StartTask("sync", cmp.Or(override, telemetry.StuckAfter))
		defer task.End(nil)
		return folder.Watch(ctx, c, dir, folder.Options{Inbox: watchedInbox, Heartbeat: task.Report, Report: func(change folder.Change) {
			report(change)
			watchOwnInbox()
		}})
	})
	return watchers.Wait()
}

// WatchInbox submits the skills under paths as they change.
func WatchInbox(ctx context.Context, c *client.Client, paths []string, options api.SubmitOptions, onReceipt func(api.Receipt)) error {
	task := telemetry.StartTask("inbox", telemetry.SlowStuckAfter)
	defer task.End(nil)
	return inbox.Watch(ctx, c, paths, inbox.Options{Submit: options, Heartbeat: task.Beat, Report: func(o inbox.Outcome) {
		switch {
		case o.Kind == inbox.Unreachable:
			render.Waiting(o.Err)
		case o.Kind == inbox.Refused:
			render.Refusal(o.Path, o.Err)
		case o.Receipt.Changed:
			render.LeftOut(o.Receipt)
			if bundle, err := skill.Read(o.Path); err == nil {
				render.InstallWarnings(o.Path, skill.InstallWarnings(bundle, o.Path))
			}
			onReceipt(o.Receipt)
		}
	}})
}

// SplitCommand splits a command as a shell would. A run's own variables are not
// set yet, so they are left as they are for a shell that the command may start.
func SplitCommand(command string, env []string) ([]string, error) {
	variables := expand.ListEnviron(env...)
	words, err := shell.Fields(command, func(name string) string {
		if strings.HasPrefix(name, "SKILLBUS_") {
			return "${" + name + "}"
		}
		return variables.Get(name).String()
	})
	if err != nil {
		return nil, fmt.Errorf("--wake: %w; the command is started without a shell, so for pipes and redirections use: sh -c '...'", err)
	}
	return words, nil
}
