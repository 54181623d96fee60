package main

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/services/agent/autostart"
	"github.com/skillbus/skillbus/services/agent/runner"
	"github.com/skillbus/skillbus/services/skillbus/daemon"
	"github.com/skillbus/skillbus/services/skillbus/datadir"
	"github.com/skillbus/skillbus/services/skillbus/render"
	"github.com/skillbus/skillbus/services/skillbus/term"
)

func serviceRunCommand() *cobra.Command {
	settings := runner.Runner{Parallel: runner.DefaultParallel, Report: func(run api.Run, _ []byte) { term.Log(render.RunLine(run)) }}
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Keep every connection's sync and runner going, against another machine's server",
		Long: `Keep each connected folder up to date, and wake its agent for each trigger.

This is what service install starts when SKILLBUS_URL names another server. On the
server's own machine, serve does it.`,
		Example: "  SKILLBUS_URL=https://skills.example.com skillbus service run",
		Args:    cobra.NoArgs,
		RunE: asAgent(func(ctx context.Context, c *client.Client, _ []string) error {
			data, err := datadir.Find("")
			if err != nil {
				return err
			}
			_, local := serverURL()
			release, err := daemon.ClaimConnections(data, local != "")
			if err != nil {
				return err
			}
			defer release()
			agent := daemon.Agent{
				URL: c.URL(), Data: data, Token: agentToken,
				TokenProblem: "its token does not work; set SKILLBUS_TOKEN to a new one, and run skillbus service install",
				Runner:       remoteRunner(data, settings),
			}
			return daemon.Run(ctx, daemon.Connections{Agent: agent, HoldDrafts: true}.Run)
		}),
	}
	cmd.Flags().DurationVar(&settings.Timeout, "wake-timeout", runner.DefaultTimeout, "end a woken command that runs for longer than this")
	daemon.AddAccessFlags(cmd.Flags(), "wake-", &settings.Access)
	return cmd
}

// remoteCommand is the service of a machine that uses another's server.
func remoteCommand(url string, data datadir.Dir, flags *pflag.FlagSet) (autostart.Command, error) {
	binary, err := installedBinary()
	c := autostart.Command{Args: append([]string{binary, "service", "run"}, serviceArgs(flags)...), Env: serviceEnvironment()}
	c.Env["SKILLBUS_URL"], c.Env["SKILLBUS_DATA"] = url, string(data)
	return c, err
}

// saveAgentToken keeps a token only once the server has said that it is an agent's.
func saveAgentToken(ctx context.Context, data datadir.Dir) error {
	c, err := agentClient()
	if err != nil {
		return invalid(fmt.Errorf("%w to an agent's token", err))
	}
	me, err := c.Me(ctx)
	if err != nil {
		return fmt.Errorf("nothing was installed, since the token could not be checked: %w", err)
	}
	if me.Role != api.Agent {
		return invalid(fmt.Errorf("nothing was installed: SKILLBUS_TOKEN has the role %s, and an agent could read it from this machine; "+
			"set it to the output of: skillbus token create NAME --role agent", me.Role))
	}
	if err := data.SaveRemoteToken(c.URL(), agentToken()); err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "The token of %s is kept in %s.\n", term.Line(me.Name), term.Line(data.Path(datadir.RemoteTokenFile)))
	return nil
}
