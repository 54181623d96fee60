package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
)

func publishCommand() *cobra.Command {
	p := &api.Publication{Published: true}
	cmd := publicationCommand(p, &cobra.Command{
		Use:   "publish NAME... | --all",
		Short: "Offer a skill in the catalogue, for each agent to add",
		Example: `  skillbus publish github-triage release-notes
  skillbus publish release-notes --public
  skillbus publish --all --search data/`,
	})
	cmd.Flags().BoolVar(&p.Public, "public", false, "also list it in the public index, which needs no token; publishing without this unlists it")
	return withAll(cmd, "", bulkOptions{action: api.BulkPublish, query: api.Query{Status: api.Approved}})
}

func unpublishCommand() *cobra.Command {
	return publicationCommand(&api.Publication{}, &cobra.Command{
		Use:     "unpublish NAME...",
		Short:   "Take a skill out of the catalogue, and from the agents that added it",
		Example: "  skillbus unpublish github-triage",
	})
}

func publicationCommand(p *api.Publication, cmd *cobra.Command) *cobra.Command {
	cmd.Args, cmd.ValidArgsFunction = cobra.MinimumNArgs(1), completeSkill
	cmd.RunE = asOwner(forEachName(func(ctx context.Context, c *client.Client, name string) error {
		s, err := c.Publish(ctx, name, *p)
		if err == nil {
			fmt.Println(s.Name, publicationInWords(s))
		}
		return err
	}))
	return cmd
}

func publicationInWords(s api.Summary) string {
	switch {
	case !s.Published && s.Shared:
		return "is not published, but is still shared with every agent; see skillbus unshare"
	case !s.Published:
		return "is not published, and no agent that added it receives it"
	case s.ActiveDigest == nil:
		return "is published, and will be listed once a version is approved"
	case s.Public:
		return "is in the catalogue, and with public_index on, anyone may install it"
	}
	return "is in the catalogue, and not in the public index"
}
