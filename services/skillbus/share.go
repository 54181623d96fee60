package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
)

func shareCommand() *cobra.Command {
	return sharingCommand("share", "Give a skill to every agent whose ceiling allows it", true)
}

func unshareCommand() *cobra.Command {
	return sharingCommand("unshare", "Leave a skill to its own agent again", false)
}

func sharingCommand(verb, short string, shared bool) *cobra.Command {
	return &cobra.Command{
		Use:               verb + " NAME...",
		Short:             short,
		Example:           "  skillbus " + verb + " github-triage",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: completeSkill,
		RunE: asOwner(forEachName(func(ctx context.Context, c *client.Client, name string) error {
			return printAssignment(c.Share(ctx, name, shared))
		})),
	}
}

func assignCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "assign NAME AGENT",
		Short:             "Hand a skill, and its triggers, to another agent",
		Example:           "  skillbus assign github-triage builder",
		Args:              cobra.ExactArgs(2),
		ValidArgsFunction: completeSkill,
		RunE: asOwner(func(ctx context.Context, c *client.Client, args []string) error {
			return printAssignment(c.Assign(ctx, args[0], args[1]))
		}),
	}
}

func printAssignment(s api.Summary, err error) error {
	if err != nil {
		return err
	}
	sharing := "is not shared"
	if s.Shared {
		sharing = "is shared with every agent whose ceiling allows it"
	}
	fmt.Printf("%s belongs to %s, and %s\n", s.Name, s.Agent, sharing)
	return nil
}
