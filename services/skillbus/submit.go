package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/services/agent/inbox"
	"github.com/skillbus/skillbus/services/internal/telemetry"
	"github.com/skillbus/skillbus/services/skillbus/term"
)

func submitCommand() *cobra.Command {
	var keepWatching, noWait, asJSON bool
	var agent, scope string
	cmd := &cobra.Command{
		Use:   "submit PATH...",
		Short: "Submit every skill at or under each path for approval",
		Long: `Submit every skill at or under each path, and wait for the scans.

One refusal does not stop the rest. The exit status is 0 if all were taken,
flagged or not.`,
		Example: `  skillbus submit ./notion-tasks
  skillbus submit ~/drafts --watch
  skillbus submit ./library --agent builder   # as an owner, for an agent`,
		Args: cobra.MinimumNArgs(1),
		RunE: asAgent(func(ctx context.Context, c *client.Client, paths []string) error {
			options := api.SubmitOptions{Wait: !noWait, Agent: agent, Scope: scope}
			if err := pathsExist(paths); err != nil {
				return err
			}
			if keepWatching {
				return watch(ctx, func(ctx context.Context) error {
					return watchInbox(ctx, c, paths, options, func(r api.Receipt) { printReceipt(r, asJSON) })
				})
			}
			batch, err := submitAll(ctx, c, paths, options)
			if err != nil && len(batch.taken) == 0 {
				return err
			}
			return cmp.Or(batch.print(asJSON), err, batch.status(options))
		}),
	}
	cmd.Flags().BoolVar(&keepWatching, "watch", false, "keep watching, and submit each skill that changes")
	cmd.Flags().BoolVar(&noWait, "no-wait", false, "do not wait for the scans")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.Flags().StringVar(&agent, "agent", "", "as an owner, the `NAME` of the agent that new skills belong to")
	cmd.Flags().StringVar(&scope, "scope", "", "submit into this `SCOPE`, as SCOPE/NAME")
	return cmd
}

// watchInbox submits the skills under paths as they change.
func watchInbox(ctx context.Context, c *client.Client, paths []string, options api.SubmitOptions, taken func(api.Receipt)) error {
	task := telemetry.StartTask("inbox", telemetry.SlowStuckAfter)
	defer task.End(nil)
	return inbox.Watch(ctx, c, paths, inbox.Options{Submit: options, Heartbeat: task.Beat, Report: func(o inbox.Outcome) {
		switch {
		case o.Kind == inbox.Unreachable:
			printWaiting(o.Err)
		case o.Kind == inbox.Refused:
			printRefusal(o.Path, o.Err)
		case o.Receipt.Changed:
			printLeftOut(o.Receipt)
			taken(o.Receipt)
		}
	}})
}

func printReceipt(r api.Receipt, asJSON bool) {
	if asJSON {
		_ = printJSON([]api.Receipt{r})
	} else {
		fmt.Println(term.Bold(r.Name), statusText(r.Status), api.ShortDigest(r.Digest), remarks(r.Summary))
	}
}

func printRefusal(path string, err error) {
	message := err.Error()
	if !strings.HasPrefix(message, path) {
		message = path + ": " + message
	}
	fmt.Fprintln(os.Stderr, term.Bad("refused:"), term.Line(message))
}

func printLeftOut(r api.Receipt) {
	if len(r.LeftOut) > 0 {
		fmt.Fprintf(os.Stderr, "%s: left out as local: %s\n", r.Name, term.Line(strings.Join(r.LeftOut, ", ")))
	}
}
