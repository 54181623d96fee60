package main

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/services/skillbus/render"
	"github.com/skillbus/skillbus/services/skillbus/term"
)

func verifyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "verify",
		Short: "Check the log and every archive for damage",
		Long: `Have the server read its log and archives afresh, and check each skill's
revisions and each archive's digest. Exits 1 if anything is damaged or missing.`,
		Example: "  skillbus verify\n  skillbus verify --json",
		Args:    cobra.NoArgs,
	}
	show := withJSONFlag(cmd, printVerification)
	cmd.RunE = asOwner(func(ctx context.Context, c *client.Client, _ []string) error {
		result, err := c.Verify(ctx)
		if err != nil {
			return err
		}
		return cmp.Or(show(result), failIf(len(result.Faults) > 0))
	})
	return cmd
}

func printVerification(v api.Verification) error {
	render.Faults(os.Stdout, v.Faults)
	archives, faults := term.Count(v.Archives, "archive"), term.Count(len(v.Faults), "fault")
	fmt.Printf("checked the log to position %d and %s: %s\n", v.Position, archives, faults)
	return nil
}
