package main

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/services/agent/runner"
	"github.com/skillbus/skillbus/services/skillbus/daemon"
	"github.com/skillbus/skillbus/services/skillbus/datadir"
	"github.com/skillbus/skillbus/services/skillbus/render"
	"github.com/skillbus/skillbus/services/skillbus/term"
)

func runCommand() *cobra.Command {
	r := runner.Runner{Report: func(run api.Run, output []byte) {
		fmt.Print(render.RunOutput(output))
		fmt.Fprintln(os.Stderr, render.RunLine(run))
	}}
	cmd := &cobra.Command{
		Use:   "run -- CMD...",
		Short: "Start a command once for each trigger of the agent's skills",
		Long: `Start CMD, without a shell, once for each trigger of the agent's skills.

The prompt comes on standard input. SKILLBUS_SKILL names the skill, and
SKILLBUS_SKILL_DIR a fresh copy of its approved files; {skill_dir} in an argument
stands for that folder too. Several runners of one agent share the work.`,
		Example: `  skillbus run -- claude -p --add-dir {skill_dir}
  skillbus run --timeout 5m --parallel 1 -- ./wake.sh`,
		RunE: asAgent(func(ctx context.Context, c *client.Client, args []string) error {
			data, _ := datadir.Find("")
			// SKILLBUS_TOKEN is passed on: it cannot be an owner's, since those get no runs.
			r.Client, r.Command, r.Env = c, args, runner.Environment(data.ConfigFile(""))
			if err := r.Check(); err != nil {
				return err
			}
			fmt.Fprintln(os.Stderr, "Waiting for triggers from", term.Line(c.URL()))
			return daemon.Run(ctx, r.Run)
		}),
	}
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().DurationVar(&r.Timeout, "timeout", runner.DefaultTimeout, "end a command that runs for longer than this")
	cmd.Flags().IntVar(&r.Parallel, "parallel", runner.DefaultParallel, "run at most `N` skills at once")
	return cmd
}
