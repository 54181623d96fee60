package main

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/services/skillbus/render"
	"github.com/skillbus/skillbus/services/skillbus/term"
)

func verifyCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "verify",
		Short: "Check the log and every archive for damage",
		Long: `Have the server read its log and archives afresh, and check each skill's
revisions and each archive's digest. Exits 1 if anything is damaged or missing.`,
		Example: "  skillbus verify\n  skillbus verify --json",
		Args:    cobra.NoArgs,
		RunE: asOwner(func(ctx context.Context, c *client.Client, _ []string) error {
			result, err := c.Verify(ctx)
			if err != nil {
				return err
			}
			if asJSON {
				err = term.PrintJSON(result)
			} else {
				render.Faults(os.Stdout, result.Faults)
				fmt.Printf("checked the log to position %d and %s: %s\n", result.Position, term.Count(result.Archives, "archive"), term.Count(len(result.Faults), "fault"))
			}
			if err == nil && len(result.Faults) > 0 {
				return errReported
			}
			return err
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}
