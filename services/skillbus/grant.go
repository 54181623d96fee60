package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/pkg/policy"
	"github.com/skillbus/skillbus/services/agent/sandbox"
	"github.com/skillbus/skillbus/services/internal/review"
	"github.com/skillbus/skillbus/services/skillbus/render"
	"github.com/skillbus/skillbus/services/skillbus/term"
)

func grantCommand() *cobra.Command {
	var flags grantFlags
	var asJSON bool
	var note string
	cmd := &cobra.Command{
		Use:   "grant NAME [--tool T] [--host H] [--read DIR] [--write DIR] [--secret VAR] [--cron CRON] [--remove]",
		Short: "Show or change what a skill's active version may reach, and when it runs",
		Long: `Add to the grant of a skill's active version, or with --remove take away from it.
With no flag, show it. The skill's files do not change, and its updates keep your edits.

A run in progress does not get an addition, and is stopped if it loses something.`,
		Example: `  skillbus grant notion-tasks
  skillbus grant notion-tasks --host api.notion.com --secret NOTION_TOKEN --cron "0 7 * * 1-5"
  skillbus grant notion-tasks --remove --write '~/notes'`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeSkill,
	}
	flags.register(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the grant as JSON")
	cmd.Flags().StringVar(&note, "note", "", "a `TEXT` for the history, and for the second approver")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		add, remove, err := flags.edits(cmd)
		if err != nil {
			return err
		}
		as := asOwner
		if len(add)+len(remove) == 0 {
			as = asAgent
		}
		return as(func(ctx context.Context, c *client.Client, args []string) error {
			return changeGrant(ctx, c, args[0], add, remove, note, asJSON)
		})(cmd, args)
	}
	return cmd
}

func changeGrant(ctx context.Context, c *client.Client, name string, add, remove []events.Permission, note string, asJSON bool) error {
	detail, err := c.ShowRecent(ctx, name, "")
	if err != nil {
		return err
	}
	active, ok := detail.Active()
	if !ok {
		return api.Refuse(api.Conflict, "%s has no active version, and so no grant; skillbus approve %[1]s takes the same flags", detail.Name)
	}
	var outcome api.Outcome
	if len(add)+len(remove) > 0 {
		decision := active.Decide(api.ChangeGrant)
		decision.Add, decision.Remove, decision.Note = add, remove, note
		if outcome, err = c.Decide(ctx, detail.Name, decision); err != nil {
			return err
		}
	}
	if outcome.AwaitsSecond {
		defer render.AwaitsSecond(outcome)
	}
	if asJSON {
		grant, err := c.Grant(ctx, detail.Name)
		if err != nil {
			return err
		}
		return term.PrintJSON(grant)
	}
	if detail, err = c.ShowRecent(ctx, detail.Name, active.Digest); err != nil {
		return err
	}
	fmt.Println(term.Bold(detail.Name), api.ShortDigest(active.Digest))
	render.Grant(detail)
	render.Votes(detail)
	changed := render.GrantChange("added", "removed", active.Grant, detail.Grant)
	if !changed && !outcome.AwaitsSecond && len(add)+len(remove) > 0 {
		fmt.Println("The grant was already so.")
	}
	return nil
}

// grantFlags are the flags that edit a grant, on grant and approve.
type grantFlags struct {
	tools, hosts, read, write, secrets, crons []string
	timezone                                  string
	unconfined, confined, remove              bool
}

func (g *grantFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&g.tools, "tool", nil, "a `TOOL` by any agent's name for it, a group such as exec, or mcp__SERVER")
	flags.StringArrayVar(&g.hosts, "host", nil, "a `HOST`, with its subdomains and on every port; 127.0.0.1:PORT is that port alone")
	flags.StringArrayVar(&g.read, "read", nil, "a `DIR` on the runner's machine that a run may read; it starts with / or ~/")
	flags.StringArrayVar(&g.write, "write", nil, "a `DIR` that a run may read and write")
	flags.StringArrayVar(&g.secrets, "secret", nil, "the name of a `VAR` that a run is given")
	flags.StringArrayVar(&g.crons, "cron", nil, "a `CRON` on which the skill runs")
	flags.StringVar(&g.timezone, "timezone", "", "the IANA `ZONE` of --cron (default: the server's)")
	flags.BoolVar(&g.unconfined, "unconfined", false, "allow every tool and host, also in later versions")
	flags.BoolVar(&g.confined, "confined", false, "hold an unconfined skill to its tools and hosts again")
	flags.BoolVar(&g.remove, "remove", false, "take away what the other flags name")
}

func (g grantFlags) edits(cmd *cobra.Command) (add, remove []events.Permission, err error) {
	var named []events.Permission
	name := func(kind events.PermissionKind, values []string, zone string) {
		for _, value := range values {
			named = append(named, events.Permission{Kind: kind, Value: value, Timezone: zone})
		}
	}
	name(events.GrantTool, g.tools, "")
	name(events.GrantHost, g.hosts, "")
	name(events.GrantRead, g.read, "")
	name(events.GrantWrite, g.write, "")
	name(events.GrantSecret, g.secrets, "")
	name(events.GrantCron, g.crons, g.timezone)
	if g.unconfined {
		named = append(named, policy.Unconfined)
	} else if cmd.Flags().Changed("unconfined") {
		g.confined = true
	}
	if g.confined {
		remove = append(remove, policy.Unconfined)
	}
	switch {
	case g.timezone != "" && len(g.crons) == 0:
		return nil, nil, invalid(errors.New("--timezone is the zone of a --cron; give that too"))
	case g.remove && len(named) == 0:
		return nil, nil, invalid(errors.New("--remove needs something to take away, such as --host api.example.com"))
	case g.remove:
		return nil, append(remove, named...), nil
	}
	return named, remove, confirmFolders(cmd.Context(), named)
}

// confirmFolders warns of the folders that hold keys, and on a terminal asks before
// they are granted.
func confirmFolders(ctx context.Context, add []events.Permission) error {
	if !warnOfFolders(add) || !term.IsTerminal(os.Stdin) {
		return nil
	}
	return mustConfirm(ctx, false, "Open that to the skill's runs?",
		"nothing was granted; name a folder with only what the skill needs, such as ~/notes")
}

// warnOfFolders also knows this user's home, which is what a shell makes of ~.
func warnOfFolders(permissions []events.Permission) (warned bool) {
	home, _ := os.UserHomeDir() // Without one, no folder holds it.
	for _, p := range permissions {
		warning := review.FolderWarning(p)
		isFolder := p.Kind == events.GrantRead || p.Kind == events.GrantWrite
		if isFolder && sandbox.Within(home, filepath.Clean(p.Value)) {
			warning = review.WholeHomeWarning
		}
		if warning != "" {
			fmt.Fprintln(os.Stderr, term.Warn("warning:"), term.Line(p.Value), warning)
			warned = true
		}
	}
	return warned
}
