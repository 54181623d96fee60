package main

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/services/agent/folder"
	"github.com/skillbus/skillbus/services/agent/treewatch"
	"github.com/skillbus/skillbus/services/internal/telemetry"
	"github.com/skillbus/skillbus/services/skillbus/term"
)

func syncCommand() *cobra.Command {
	var keepWatching bool
	cmd := &cobra.Command{
		Use:   "sync DIR",
		Short: "Make a skills folder hold each approved skill, and no revoked one",
		Long: `Make DIR/<name>/ hold each active skill, byte for byte, and remove revoked ones.

An edited copy is moved aside and the approved one restored. Other folders are
left alone and listed as ungated, unless skillbus import or connect has gated DIR.`,
		Example: `  skillbus sync ~/.claude/skills
  skillbus sync .agents/skills --watch`,
		Args: cobra.ExactArgs(1),
		RunE: asAgent(func(ctx context.Context, c *client.Client, args []string) error {
			if keepWatching {
				return watch(ctx, func(ctx context.Context) error {
					return watchSkills(ctx, c, args[0], "", printChange, func(r api.Receipt) { printReceipt(r, false) })
				})
			}
			result, err := folder.Sync(ctx, c, args[0], folder.Options{Report: printChange})
			if err != nil {
				return err
			}
			if result.Failed > 0 {
				return fmt.Errorf("%s could not be brought into line", count(result.Failed, "skill"))
			}
			fmt.Fprintf(os.Stderr, "%s holds %s\n", term.Line(args[0]), count(result.Active, "approved skill"))
			return nil
		}),
	}
	cmd.Flags().BoolVar(&keepWatching, "watch", false, "keep the folder in line until stopped")
	return cmd
}

// watchSkills keeps dir in line. Edits there go to watchedInbox, which the
// caller watches, or else to a gated folder's own inbox. This watches that one
// in either case, also if dir is gated only later.
func watchSkills(ctx context.Context, c *client.Client, dir, watchedInbox string, report func(folder.Change), taken func(api.Receipt)) error {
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
			return watchInbox(ctx, c, []string{inbox}, api.SubmitOptions{}, taken)
		})
	}
	watchOwnInbox()
	watchers.Go(func() error {
		task := telemetry.StartTask("sync", telemetry.StuckAfter)
		defer task.End(nil)
		return folder.Watch(ctx, c, dir, folder.Options{Inbox: watchedInbox, Heartbeat: task.Report, Report: func(change folder.Change) {
			report(change)
			watchOwnInbox()
		}})
	})
	return watchers.Wait()
}

func printChange(change folder.Change) {
	out := os.Stdout
	if change.Err != nil {
		out = os.Stderr
	}
	fmt.Fprintln(out, term.Line(change.String()))
}
