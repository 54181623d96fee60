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
	settings := runner.Runner{Report: func(run api.Run, output []byte) {
		fmt.Print(render.RunOutput(output))
		fmt.Fprintln(os.Stderr, render.RunLine(run))
	}}
	cmd := &cobra.Command{
		Use:   "run -- CMD...",
		Short: "Start a command once for each trigger of the agent's skills",
		Long: `Start CMD, without a shell, once for each trigger of the agent's skills.

The prompt comes on standard input. SKILLBUS_SKILL names the skill, and
SKILLBUS_SKILL_DIR a fresh copy of its approved files; {skill_dir} in an argument
stands for that folder too. Several runners of one agent share the work.

Each run is in a sandbox. It reaches the hosts, folders and secrets of its grant,
a working folder of its own, and what the --allow flags name. Claude Code needs
no such flag.`,
		Example: `  skillbus run -- claude -p --add-dir {skill_dir}
  skillbus run --allow-host api.openai.com --allow-env CODEX_API_KEY -- codex exec -
  skillbus run --timeout 5m --parallel 1 -- ./wake.sh`,
		RunE: asAgent(func(ctx context.Context, c *client.Client, args []string) error {
			data, err := datadir.Find("")
			if err != nil {
				return err
			}
			r := remoteRunner(data, settings)
			r.Client, r.Command = c, func(api.Run) ([]string, error) { return args, nil }
			if err := r.Check(args); err != nil {
				return err
			}
			if r.Access.NoSandbox {
				fmt.Fprintln(os.Stderr, term.Warn("no sandbox:"), "each run has all of your own rights")
			}
			fmt.Fprintln(os.Stderr, "Waiting for triggers from", term.Line(c.URL()))
			return daemon.RunAs(ctx, c, "run", r.Run)
		}),
	}
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().DurationVar(&settings.Timeout, "timeout", runner.DefaultTimeout, "end a command that runs for longer than this")
	cmd.Flags().IntVar(&settings.Parallel, "parallel", runner.DefaultParallel, "run at most `N` skills at once")
	daemon.AddAccessFlags(cmd.Flags(), "", &settings.Access)
	return cmd
}

// remoteRunner completes a runner that is not the server's own.
func remoteRunner(data datadir.Dir, r runner.Runner) runner.Runner {
	// SKILLBUS_TOKEN is kept: it cannot be an owner's, since those get no runs.
	r.Env = runner.Environment(data.ConfigFile(""))
	r.Data, r.Protected, r.NeedsConsent = string(data), daemon.Protected(data), true
	return r
}
