package main

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/services/skillbus/render"
	"github.com/skillbus/skillbus/services/skillbus/term"
)

func catalogCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "catalog [WORDS]",
		Short: "Browse the published skills",
		Long:  "Browse the published skills, the best matches first. WORDS are as in skillbus list --search.",
		Example: `  skillbus catalog release notes
  skillbus catalog --added --json`,
	}
	agent := agentFlag(cmd)
	added := cmd.Flags().Bool("added", false, "only those that the agent has added")
	show := withJSONFlag(cmd, render.Listings)
	cmd.RunE = asChooser(agent, func(ctx context.Context, c *client.Client, words []string) error {
		q := api.CatalogQuery{Show: api.ShowPublished, Sort: api.ByRelevance, Agent: *agent, Limit: api.MaxPage}
		q.Search = strings.Join(words, " ")
		if *added {
			q.Show = api.ShowAdded
		}
		listings := []api.Listing{}
		for more := true; more; more = q.After != "" {
			page, err := c.Browse(ctx, q)
			if err != nil {
				return err
			}
			listings, q.After = append(listings, page.Skills...), page.NextAfter
		}
		if len(listings) == 0 {
			fmt.Fprintln(os.Stderr, "No published skill to list. An owner offers one with: skillbus publish NAME")
		}
		return show(listings)
	})
	return cmd
}

func addCommand() *cobra.Command {
	return choiceCommand(true, &cobra.Command{
		Use:     "add NAME...",
		Short:   "Receive a skill from the catalogue",
		Example: "  skillbus add release-notes data/sql-style",
	})
}

func removeCommand() *cobra.Command {
	return choiceCommand(false, &cobra.Command{
		Use:     "remove NAME...",
		Short:   "Stop receiving a skill that was added",
		Example: "  skillbus remove release-notes",
	})
}

func choiceCommand(added bool, cmd *cobra.Command) *cobra.Command {
	agent := agentFlag(cmd)
	cmd.Args, cmd.ValidArgsFunction = cobra.MinimumNArgs(1), cobra.NoFileCompletions
	cmd.RunE = asChooser(agent, forEachName(func(ctx context.Context, c *client.Client, name string) error {
		listing, err := c.Choose(ctx, name, api.Choice{Added: added, Agent: *agent})
		if err == nil {
			fmt.Println(term.Bold(term.Line(listing.Name)), installInWords[listing.Install])
		}
		return err
	}))
	return cmd
}

var installInWords = map[api.Install]string{
	api.InstallOwn:       "is the agent's own, so it is received whether or not it is added",
	api.InstallShared:    "is shared with every agent, so it is received whether or not it is added",
	api.InstallAdded:     "is added; sync installs it",
	api.InstallAvailable: "is not added; sync removes any copy that it installed",
}

func agentFlag(cmd *cobra.Command) *string {
	return cmd.Flags().String("agent", "", "as a person, act for the agent with this `NAME`")
}

// asChooser is asAgent, unless a person acts for the named agent.
func asChooser(agent *string, run clientFunc) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if *agent != "" {
			return asOwner(run)(cmd, args)
		}
		return asAgent(run)(cmd, args)
	}
}
