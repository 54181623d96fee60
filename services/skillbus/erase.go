package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/services/internal/review"
	"github.com/skillbus/skillbus/services/skillbus/term"
)

func eraseCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "erase NAME [--digest D] --reason TEXT",
		Short: "Destroy the text of a version, or of every version, for good",
		Long: "Destroy the files of a version, its words in events, and its runs' output. Without --digest, every\n" +
			"version goes. An active version must be revoked first. Who erased which digest, and why, stays on record.\n\n" +
			erasureLimits(api.ErasureReport{}),
		Example: `  skillbus erase notion-tasks --digest 3f9a2c41b7e0 --reason "It held a password."`,
		Args:    cobra.ExactArgs(1), ValidArgsFunction: completeSkill,
	}
	var erasure api.Erasure
	cmd.Flags().StringVar(&erasure.Digest, "digest", "", "erase only this version")
	cmd.Flags().StringVar(&erasure.Reason, "reason", "", "why; it stays on record, so leave the secret out")
	show := withJSONFlag(cmd, printErasure)
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		// A script's unset variable must not come to mean every version.
		if cmd.Flags().Changed("digest") && erasure.Digest == "" {
			return invalid(errors.New("--digest is empty; give a digest, or leave the flag out to erase every version"))
		}
		return nil
	}
	cmd.RunE = asOwner(func(ctx context.Context, c *client.Client, args []string) error {
		report, err := c.Erase(ctx, args[0], erasure)
		for err == nil && report.Unfinished == api.StillDeleting {
			fmt.Fprintln(os.Stderr, "The erasure is recorded. Waiting for its text to be deleted.")
			report, err = c.Erase(ctx, args[0], erasure)
		}
		if err != nil {
			return err
		}
		if err := show(report); err != nil || report.Unfinished == "" {
			return err
		}
		return fmt.Errorf("the text is still on disk: %s. The server then finishes by itself, and skillbus verify passes", report.Unfinished)
	})
	return cmd
}

func printErasure(report api.ErasureReport) error {
	for _, v := range report.Erased {
		fmt.Printf("Erased %s %s (version %d).\n", v.Name, api.ShortDigest(v.Digest), v.Number)
	}
	if len(report.Remaining) > 0 {
		fmt.Println("\n" + term.Warn("These versions remain, and may hold the same text:"))
	}
	for _, v := range report.Remaining {
		fmt.Printf("  %s %s (version %d, %s)\n", v.Name, api.ShortDigest(v.Digest), v.Number, v.Standing)
	}
	fmt.Println("\n" + erasureLimits(report))
	return nil
}

func erasureLimits(report api.ErasureReport) string {
	return review.ChangeSecrets + "\nErasing does not reach:\n  - " + strings.Join(review.BeyondErasure(report), "\n  - ")
}
