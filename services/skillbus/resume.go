package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
)

func resumeCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "resume",
		Short: "Let agents and triggers carry on after a restore or a loss",
		Long: `After a restore, or when the log has lost events, a revocation may be missing.
Agents' tokens, delivery and triggers therefore wait for this command.

First look at skillbus list and skillbus token list, and revoke again whatever
should not be there.`,
		Example: "  skillbus resume",
		Args:    cobra.NoArgs,
		RunE: asOwner(func(ctx context.Context, c *client.Client, _ []string) error {
			resumption, err := c.Resume(ctx)
			if err != nil {
				return err
			}
			if !resumption.Lifted {
				fmt.Println("the gate is not held, so there is nothing to resume")
				return nil
			}
			fmt.Println("resumed: agents' tokens, delivery and triggers work again")
			tokens, err := c.Tokens(ctx)
			if slices.ContainsFunc(tokens, func(t api.Token) bool { return t.PausedBy != "" }) {
				fmt.Println("some tokens stay paused until their people sign in again; see skillbus token list")
			}
			return err
		}),
	}
}
