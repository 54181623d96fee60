package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/services/internal/review"
	"github.com/skillbus/skillbus/services/skillbus/render"
	"github.com/skillbus/skillbus/services/skillbus/term"
)

func keepCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "keep NAME...",
		Short:             "Leave a skill active although its source has deleted it",
		Example:           "  skillbus keep team/release-notes",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: completeSkill,
		RunE:              asOwner(forEachName(keep)),
	}
}

func keep(ctx context.Context, c *client.Client, name string) error {
	kept, err := c.Keep(ctx, name)
	if err == nil {
		fmt.Printf("%s stays active.\n", kept.Name)
	}
	return err
}

// deletionsToReview returns the skills that wait to be revoked or kept.
func deletionsToReview(ctx context.Context, c *client.Client) ([]api.Summary, error) {
	health, err := c.Health(ctx)
	if err != nil || health.Queue.Deleted == 0 {
		return nil, err
	}
	active, err := c.List(ctx, api.Query{Status: api.Approved})
	return slices.DeleteFunc(active, func(s api.Summary) bool { return !s.DeletedUpstream.Undecided() }), err
}

// reviewDeletion returns io.EOF if the owner quits.
func reviewDeletion(ctx context.Context, c *client.Client, detail api.Detail) error {
	render.Version(detail)
	fmt.Println("\n" + term.Warn("Its source has deleted it. Agents keep it until you revoke it."))
	for {
		fmt.Fprintln(os.Stderr, "[r]evoke, [k]eep, [s]kip, [q]uit")
		answer, err := term.Ask(ctx, "> ")
		if err != nil {
			return err
		}
		switch strings.ToLower(answer) {
		case "r", "revoke":
			d := detail.Version.Decide(api.Revoke)
			d.Reason = review.DeletedReason
			err = decide(ctx, c, detail, d)
		case "k", "keep":
			err = keep(ctx, c, detail.Name)
		case "s", "skip":
		case "q", "quit":
			return io.EOF
		default:
			continue
		}
		if !api.IsRefused(err) {
			return err
		}
		fmt.Fprintln(os.Stderr, term.Bad(term.Line(err.Error())))
	}
}
