package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/app"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/skillbus/server"
	"github.com/skillbus/skillbus/services/skillbus/term"
)

func tokenCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "token", Short: "Create, list and revoke tokens", Args: cobra.NoArgs, RunE: needsSubcommand}
	cmd.AddCommand(tokenCreateCommand(), tokenListCommand(), tokenRevokeCommand(), tokenClusterCommand())
	return cmd
}

const roleNames = "agent, owner, reviewer, auditor, member or subscriber"

func tokenCreateCommand() *cobra.Command {
	var role, ceiling string
	var scopes []string
	cmd := &cobra.Command{
		Use:   "create NAME --role ROLE",
		Short: "Print a new token, which cannot be shown again",
		Example: `  skillbus token create builder --role agent --ceiling INTERNAL
  skillbus token create data-lead --role reviewer --scope data
  skillbus token create audit --role subscriber`,
		Args: cobra.ExactArgs(1),
		RunE: asOwner(func(ctx context.Context, c *client.Client, args []string) error {
			if role == "" {
				return invalid(errors.New("say what the token is for: --role " + roleNames))
			}
			request := api.TokenRequest{Name: args[0], Role: api.Role(role), Scopes: scopes}
			if ceiling != "" {
				level, err := skill.ParseLevel(ceiling)
				if err != nil {
					return invalid(fmt.Errorf("--ceiling %w", err))
				}
				request.Ceiling = &level
			}
			token, err := c.CreateToken(ctx, request)
			if err != nil {
				return err
			}
			fmt.Println(token.Secret)
			printTokenUsage(token, c.URL())
			return nil
		}),
	}
	cmd.Flags().StringVar(&role, "role", "", roleNames)
	cmd.Flags().StringArrayVar(&scopes, "scope", nil, "limit a reviewer to the skills in this `SCOPE`; repeatable (default: every skill)")
	cmd.Flags().StringVar(&ceiling, "ceiling", "",
		"the highest `LEVEL` that it may draft or receive (default: your own); not for a subscriber")
	return cmd
}

// printTokenUsage says all that a token's holder needs to connect.
func printTokenUsage(t api.IssuedToken, url string) {
	switch t.Role {
	case api.Owner, api.Reviewer, api.Auditor, api.Member:
		fmt.Fprintf(os.Stderr, "Created the %s %s%s, with ceiling %s. Keep the token in a password manager, "+
			"and paste it at %s or when a command asks.\n", t.Role, t.Name, inScopes(t.Token), t.Ceiling, url)
		if t.CountsAs != "" {
			fmt.Fprintf(os.Stderr, "Where two must approve, it counts as %s, who has seen it. For a second person, "+
				"create the token as the built-in owner, or use single sign-on.\n", t.CountsAs)
		}
	case api.Subscriber:
		fmt.Fprintf(os.Stderr, "Created the subscriber %s, which reads every skill's events. Set SKILLBUS_TOKEN to the token, "+
			"and SKILLBUS_URL to %s.\n", t.Name, url)
	default:
		fmt.Fprintf(os.Stderr, "Created the agent %s, with ceiling %s. Set SKILLBUS_TOKEN to the token, and SKILLBUS_URL to %s.\n",
			t.Name, t.Ceiling, url)
	}
	if t.NATSURL == "" {
		return
	}
	fmt.Fprintf(os.Stderr, "Or use any NATS client, "+
		"with the token as its NATS token:\n  server        %s\n  inbox prefix  _INBOX.%s\n", term.Line(t.NATSURL), t.Name)
	if t.Role == api.Agent {
		fmt.Fprintf(os.Stderr, "  drafts go to  %s.%s\n", events.Drafts, t.Name)
	} else {
		fmt.Fprintf(os.Stderr, "  stream        %s\n  consumer      %s (durable; pull, then ack each event)\n  subjects      %s\n",
			events.Stream, t.Name, events.SkillSubjects)
	}
}

func inScopes(t api.Token) string {
	if len(t.Scopes) == 0 {
		return ""
	}
	return " (" + strings.Join(t.Scopes, ", ") + ")"
}

func tokenListCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List the tokens that work",
		Example: `  skillbus token list`,
		Args:    cobra.NoArgs,
	}
	show := withJSONFlag(cmd, printTokens)
	cmd.RunE = asOwner(func(ctx context.Context, c *client.Client, _ []string) error {
		tokens, err := c.Tokens(ctx)
		if err != nil {
			return err
		}
		return show(tokens)
	})
	return cmd
}

func tokenRevokeCommand() *cobra.Command {
	var id string
	var withIssued bool
	cmd := &cobra.Command{
		Use:     "revoke NAME",
		Short:   "End a token, with its sign-ins and connections",
		Long:    "End a token, with its sign-ins and connections. An agent's skills wait for a new token of the same name.",
		Example: `  skillbus token revoke builder`,
		Args:    cobra.ExactArgs(1),
		RunE: asOwner(func(ctx context.Context, c *client.Client, args []string) error {
			revoked, err := c.RevokeTokenID(ctx, args[0], id)
			if err != nil {
				return err
			}
			fmt.Println("revoked the token", revoked.Name)
			if revoked.Account != nil {
				fmt.Println("They can sign in again. To keep them out, take them out of their groups at the identity provider.")
			}
			if len(revoked.Issued) == 0 {
				return nil
			}
			if withIssued {
				return revokeIssued(ctx, c, revoked)
			}
			fmt.Printf("\nThese tokens go back to %s, and still work unless they are paused. Revoke any that you do not trust, or all with --with-issued:\n", revoked.Name)
			return printTokens(revoked.Issued)
		}),
	}
	cmd.Flags().StringVar(&id, "id", "", "refuse unless the token has this `ID`, as token list --json shows it")
	cmd.Flags().BoolVar(&withIssued, "with-issued", false, "also end every token that goes back to its holder, except your own")
	return cmd
}

// revokeIssued asks again after each round, since an owner among the tokens may
// have issued more meanwhile.
func revokeIssued(ctx context.Context, c *client.Client, revoked api.Revocation) error {
	me, err := c.Me(ctx)
	for err == nil {
		others := slices.DeleteFunc(revoked.Issued, func(t api.Token) bool { return t.Principal == me.Principal })
		if len(others) == 0 {
			return nil
		}
		for _, t := range others {
			if _, err := c.RevokeTokenID(ctx, t.Name, ""); err != nil {
				return err
			}
			fmt.Println("revoked the token", t.Name)
		}
		revoked, err = c.RevokeTokenID(ctx, revoked.Name, revoked.ID)
	}
	return err
}

func printTokens(tokens []api.Token) error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NAME\tROLE\tCEILING\tCREATED\tBY")
	for _, t := range tokens {
		by := cmp.Or(t.By, "the server")
		if t.RevokedIssuer != "" {
			by = t.RevokedIssuer + " (revoked)"
		} else if t.PausedBy != "" {
			by += " (paused until " + t.PausedBy + " has the rights again)"
		} else if t.Account != nil {
			by = term.Line("single sign-on, as " + cmp.Or(t.Account.DisplayName, t.Account.Subject))
		}
		if t.CountsAs != "" {
			by += ", and counts as " + t.CountsAs
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", t.Name, string(t.Role)+inScopes(t), t.Ceiling, t.Created.Local().Format(time.DateTime), by)
	}
	return table.Flush()
}

func tokenClusterCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "cluster",
		Short:   "Print new secrets for a cluster, as a .env file",
		Long:    "Print new secrets for a cluster's NATS nodes, workers and first owner, as a .env file. It needs no server.",
		Example: `  (umask 077; skillbus token cluster > .env)`,
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			keys, err := bus.NewKeys()
			if err != nil {
				return err
			}
			_, err = fmt.Println(strings.Join(append(keys.Variables(),
				"SKILLBUS_NATS_ROUTE_PASSWORD="+bus.NewRoutePassword(),
				"SKILLBUS_NATS_SEED="+keys.Seed,
				server.OwnerTokenVariable+"="+app.NewToken(),
			), "\n"))
			return err
		},
	}
}
