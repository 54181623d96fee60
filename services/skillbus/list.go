package main

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/services/skillbus/render"
	"github.com/skillbus/skillbus/services/skillbus/term"
)

func listCommand() *cobra.Command {
	var query api.Query
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List skills and their status",
		Example: `  skillbus list --status pending
  skillbus list --search '"pull request" #daily' --sort relevance --json`,
		Args: cobra.NoArgs,
	}
	show := withJSONFlag(cmd, func(skills []api.Summary) error { return printList(query, skills) })
	cmd.RunE = asAgent(func(ctx context.Context, c *client.Client, _ []string) error {
		skills, err := c.List(ctx, query)
		if err != nil {
			return err
		}
		return show(skills)
	})
	cmd.Flags().StringVar((*string)(&query.Status), "status", "", "only PENDING_APPROVAL, APPROVED or REJECTED")
	cmd.Flags().StringVar((*string)(&query.Sort), "sort", "", "the `ORDER`: name (the default), newest or relevance")
	registerFilters(cmd.Flags(), &query)
	return cmd
}

func printList(query api.Query, skills []api.Summary) error {
	if query.Search != "" {
		defer fmt.Fprintln(os.Stderr, term.Count(len(skills), "skill"), "found.")
	} else if len(skills) == 0 {
		fmt.Fprintln(os.Stderr, "No skills to list. Submit one with: skillbus submit PATH")
	}
	if status, _ := api.ParseStatus(string(query.Status)); status == api.PendingApproval && query.Sort == "" {
		return render.Queue(skills)
	}
	return render.Summaries(skills)
}

func registerFilters(flags *pflag.FlagSet, q *api.Query) {
	flags.StringVar(&q.Agent, "agent", "", "only the skills of the agent with this `NAME`")
	flags.StringVar(&q.Category, "category", "", "only the skills of this `CATEGORY`")
	flags.StringVar(&q.Search, "search", "",
		"only skills whose name, description, category or tags hold these `WORDS` or their starts, \"phrases\" and #tags")
}
