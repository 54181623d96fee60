package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/services/agent/runner"
	"github.com/skillbus/skillbus/services/skillbus/datadir"
	"github.com/skillbus/skillbus/services/skillbus/term"
)

func consentCommand() *cobra.Command {
	var yes, withdraw bool
	cmd := &cobra.Command{
		Use:   "consent NAME",
		Short: "Let a skill's runs have the folders and secrets of its grant, on this machine",
		Long: `Accept the folders, secrets and MCP servers in a skill's grant, for this machine.

An owner's grant alone opens nothing of yours. Until you accept, such a skill's
runs fail, and so they do again when the grant names something new. The server's
own runner needs no consent.`,
		Example: `  skillbus consent notion-tasks
  skillbus consent notion-tasks --withdraw`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeSkill,
		RunE: asAgent(func(ctx context.Context, c *client.Client, args []string) error {
			data, err := datadir.Find("")
			if err != nil {
				return err
			}
			grant, err := c.Grant(ctx, args[0])
			if err != nil {
				return err
			}
			consent := runner.ConsentFor(string(data), c.URL(), grant.Name)
			if withdraw {
				fmt.Println("From the next run,", grant.Name, "gets no folder or secret of this machine.")
				return consent.Accept(nil)
			}
			return askConsent(ctx, consent, grant, yes)
		}),
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "accept without being asked")
	cmd.Flags().BoolVar(&withdraw, "withdraw", false, "take back all that you accepted for the skill")
	return cmd
}

func askConsent(ctx context.Context, consent runner.Consent, grant api.Grant, yes bool) error {
	if verdict := grant.Check(api.Use{}); !verdict.Allowed {
		return invalid(errors.New(verdict.Reason))
	}
	asks := runner.Asks(grant)
	if len(asks) == 0 {
		fmt.Println(grant.Name, "asks for no folder or secret, so there is nothing to accept.")
		return nil
	}
	missing := consent.Missing(asks)
	fmt.Println(term.Bold(grant.Name), "asks this machine for:")
	for _, ask := range asks {
		if !slices.Contains(missing, ask) {
			ask += " (accepted)"
		}
		fmt.Println("  " + term.Line(ask))
	}
	hosts := strings.Join(grant.Domains, ", ")
	if grant.Unconfined {
		hosts = "any host"
	}
	if hosts != "" {
		fmt.Println("It can send what it reads to", term.Line(hosts))
	}
	for _, folder := range slices.Concat(grant.Read, grant.Write) {
		warnOfFolders([]events.Permission{{Kind: events.GrantRead, Value: folder}})
	}
	yes = yes || len(missing) == 0
	if err := mustConfirm(ctx, yes, "Accept?", "nothing was accepted; to accept without being asked, add --yes"); err != nil {
		return err
	}
	if err := consent.Accept(asks); err != nil {
		return err
	}
	fmt.Println("Accepted.")
	return nil
}
