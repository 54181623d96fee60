package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/services/skillbus/render"
)

func triggerCommand() *cobra.Command {
	var wait bool
	cmd := &cobra.Command{
		Use:   "trigger NAME",
		Short: "Run a skill now",
		Long:  "Wake the skill's agent to run its active version now, even in quiet hours.",
		Example: `  skillbus trigger notion-tasks
  skillbus trigger notion-tasks --wait`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeSkill,
		RunE: asOwner(func(ctx context.Context, c *client.Client, args []string) error {
			run, err := c.Trigger(ctx, args[0])
			if err != nil {
				return err
			}
			if wait {
				return waitForRun(ctx, c, run)
			}
			fmt.Printf("Triggered %s for %s; see how it went with: skillbus runs %[1]s\n", run.Skill, run.Agent)
			return nil
		}),
	}
	cmd.Flags().BoolVar(&wait, "wait", false, "wait for the run, print its output, and exit 1 unless it succeeded")
	return cmd
}

// slowClaim is when to say that no runner has come. The server waits minutes longer.
const slowClaim = 5 * time.Second

func waitForRun(ctx context.Context, c *client.Client, run api.Run) (err error) {
	name := run.Skill
	hint := time.AfterFunc(slowClaim, func() {
		fmt.Fprintf(os.Stderr, "No runner has taken it yet. Unless skillbus runs %s shows an earlier run under way, "+
			"connect an agent, or see what serve says of its runner.\n", name)
	})
	defer hint.Stop()
	for printed := api.RunStatus(""); run.Finished.IsZero() && run.Status != api.RunSkipped; {
		if run.Status != printed {
			fmt.Fprintln(os.Stderr, render.RunLine(run))
		}
		if run.Status != api.RunWaiting {
			hint.Stop()
		}
		printed = run.Status
		if run, err = c.AwaitRun(ctx, run); err != nil {
			return err
		}
	}
	output, err := c.RunOutput(ctx, run)
	if err != nil {
		return err
	}
	fmt.Print(render.RunOutput(output))
	fmt.Fprintln(os.Stderr, render.RunLine(run))
	fmt.Fprint(os.Stderr, render.AllowHint(run))
	return failIf(run.Status != api.RunSucceeded)
}
