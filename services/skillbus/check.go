package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/pkg/skill"
)

func checkCommand() *cobra.Command {
	var use api.Use
	cmd := &cobra.Command{
		Use:   "check NAME [--tool T] [--host H] [--level L]",
		Short: "Exit 0 if a skill's active version may use a tool, host or data level",
		Long: `Exit 0 if the skill's active version may use all that is named, 1 if it may
not, and 2 if the server cannot say. With no flag, check that it is active.
Inside a run of that skill, the version is the one that is running.`,
		Example:           `  skillbus check notion-tasks --tool WebFetch --host api.notion.com --level INTERNAL`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeSkill,
	}
	cmd.Flags().StringArrayVar(&use.Tools, "tool", nil, "a `TOOL` by any agent's name for it, or a group such as exec")
	cmd.Flags().StringArrayVar(&use.Hosts, "host", nil, "a `HOST`, or a URL on it")
	levels := cmd.Flags().StringArray("level", nil, "a `LEVEL` of data: PUBLIC, INTERNAL, CONFIDENTIAL or RESTRICTED")
	cmd.RunE = asAgent(func(ctx context.Context, c *client.Client, args []string) error {
		for _, text := range *levels {
			level, err := skill.ParseLevel(text)
			if err != nil {
				return invalid(fmt.Errorf("--level: %w", err))
			}
			use.Level = max(use.Level, level)
		}
		verdict, err := checkUse(ctx, c, args[0], use)
		if err != nil {
			return err
		} else if !verdict.Allowed {
			return invalid(errors.New(verdict.Reason))
		}
		fmt.Println("allowed")
		return nil
	})
	return cmd
}

func checkUse(ctx context.Context, c *client.Client, name string, use api.Use) (api.Verdict, error) {
	run := os.Getenv("SKILLBUS_RUN")
	if run == "" || name != os.Getenv("SKILLBUS_SKILL") {
		return c.Check(ctx, name, use)
	}
	grant, err := c.RunGrant(ctx, name, run)
	if api.CodeOf(err) == api.Conflict {
		return api.Verdict{Reason: err.Error()}, nil
	}
	return grant.Check(use), err
}
