package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/services/skillbus/render"
	"github.com/skillbus/skillbus/services/skillbus/term"
)

// runsEntry is a run as --json shows it.
type runsEntry struct {
	api.Run
	Output string `json:"output"`
}

func runsCommand() *cobra.Command {
	var asJSON bool
	var last uint
	cmd := &cobra.Command{
		Use:   "runs NAME",
		Short: "Show a skill's recent runs and their output, the newest last",
		Example: `  skillbus runs notion-tasks
  skillbus runs notion-tasks --last 1 --json`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeSkill,
		RunE: asAgent(func(ctx context.Context, c *client.Client, args []string) error {
			runs, err := c.Runs(ctx, args[0])
			if err != nil {
				return err
			}
			entries := []runsEntry{}
			for _, run := range slices.Backward(runs[:min(uint(len(runs)), last)]) {
				output, err := c.RunOutput(ctx, run)
				// A skill that fires often may have forgotten the run by now.
				if err != nil && api.CodeOf(err) != api.NotFound {
					return err
				}
				entries = append(entries, runsEntry{run, string(output)})
			}
			if asJSON {
				return term.PrintJSON(entries)
			}
			if len(runs) == 0 {
				fmt.Fprintf(os.Stderr, "%s has not run yet; an owner can run it now with: skillbus trigger %[1]s\n", args[0])
			}
			for _, entry := range entries {
				entry.print()
			}
			if len(entries) > 0 {
				fmt.Fprint(os.Stderr, render.AllowHint(runs[0]))
			}
			return nil
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.Flags().UintVar(&last, "last", 20, "show only the last `N` runs")
	return cmd
}

// print marks each line of the output, so that none can pose as another run.
func (e runsEntry) print() {
	cause := cmp.Or(e.Cron, "asked by "+e.By)
	fmt.Printf("%s  %s  %s  %s\n", e.ScheduledFor.Local().Format(time.DateTime), term.Line(cause), api.ShortDigest(e.Digest),
		render.RunStatus(e.Run))
	for line := range strings.Lines(render.RunOutput([]byte(e.Output))) {
		fmt.Print("  | ", line)
	}
}
