package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/agent/connect"
	"github.com/skillbus/skillbus/services/agent/folder"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/skillbus/daemon"
	"github.com/skillbus/skillbus/services/skillbus/render"
	"github.com/skillbus/skillbus/services/skillbus/term"
)

type importOptions struct {
	agent, inbox string
	yes, tracked bool
}

func importCommand() *cobra.Command {
	var o importOptions
	cmd := &cobra.Command{
		Use:   "import DIR",
		Short: "Bring a folder of existing skills through the gate",
		Long: `Submit every skill in DIR, gate the folder, and offer to approve the unflagged
skills: unconfined, where they declare no tool or domain. Left for skillbus review
are different folders with one name, a name that was refused before, and a folder
that differs from an approved version. Importing again undoes no decision.

Each original works until it is decided. sync then takes it over, and keeps a
copy outside DIR. Skills that appear in DIR later are moved to the inbox.

Where git tracks the skills in DIR, they are a project's: they get a scope of
their own, and are checked where they lie. Nothing is written in the checkout.

Otherwise DIR is rearranged, so for a clone of someone's library use skillbus submit.`,
		Example: `  skillbus import ~/.claude/skills
  skillbus import .agents/skills --agent builder --yes`,
		Args: cobra.ExactArgs(1),
		RunE: asOwner(func(ctx context.Context, c *client.Client, args []string) error {
			return o.run(ctx, c, args[0])
		}),
	}
	cmd.Flags().StringVar(&o.agent, "agent", lifecycle.DefaultAgent, "the `NAME` of the agent that the folder belongs to")
	cmd.Flags().StringVar(&o.inbox, "inbox", "", "the `DIR` that new and edited skills are moved to (default: DIR-inbox)")
	cmd.Flags().BoolVarP(&o.yes, "yes", "y", false, "approve the unflagged skills without asking")
	cmd.Flags().BoolVar(&o.tracked, "tracked", false, trackedUsage)
	return cmd
}

func (o importOptions) run(ctx context.Context, c *client.Client, dir string) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	if err := o.check(ctx, c, dir); err != nil {
		return err
	}
	// As a watcher, so that importing again undoes no decision and no newer draft.
	// The gate comes second, so that a sync finds each original already pending.
	options := api.SubmitOptions{Wait: true, Watcher: true, Agent: o.agent}
	if o.tracked {
		err = folder.AllowTracked(dir)
	} else if options.Project = folder.IsCheckedOnly(dir); options.Project {
		options.Scope, err = folder.GateProject(dir)
	}
	if err != nil {
		return err
	}
	b, err := submitForImport(ctx, c, dir, options)
	if err != nil {
		return err
	}
	folder.Remember(dir)
	if options.Project {
		return o.finishProject(ctx, c, dir, b, options)
	}
	inbox, _ := folder.InboxOf(dir)
	inbox = cmp.Or(o.inbox, inbox, folder.DefaultInbox(dir))
	var imported []folder.Imported
	for _, s := range b.accepted {
		imported = append(imported, folder.Imported{Dir: s.Path, Name: s.Name})
	}
	if err := folder.Gate(dir, inbox, imported...); err != nil {
		return err
	}
	b.recordOrigin(dir)
	status := b.status(options)
	if b.refused > 0 {
		fmt.Fprintln(os.Stderr, "Refused skills keep working, ungated, until you fix them and import again.")
	}
	if err := o.offer(ctx, c, b); err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "%s is gated; new and edited skills go to %s. An original works until it is decided.\n", term.Line(dir), term.Line(inbox))
	if o.agent != lifecycle.DefaultAgent || !isConnected(dir) {
		fmt.Fprintf(os.Stderr, "Unless serve --install names it, keep this running as %s, not with an owner's token: %s\n",
			term.Line(o.agent), term.Command(term.Line(render.Executable()+" sync --watch "+connect.Quote(dir))))
	}
	return status
}

// submitForImport submits the skills in dir, except those that the agent manages itself.
func submitForImport(ctx context.Context, c *client.Client, dir string, options api.SubmitOptions) (batch, error) {
	dirs, problems := skill.Find(dir)
	isAgents := func(path string) bool {
		rel, _ := filepath.Rel(dir, path) // it was found under dir
		top, _, _ := strings.Cut(rel, string(filepath.Separator))
		return folder.IsAgentFolder(filepath.Join(dir, top))
	}
	dirs = slices.DeleteFunc(dirs, isAgents)
	problems = slices.DeleteFunc(problems, func(problem *skill.Error) bool { return isAgents(problem.Path) })
	if len(dirs)+len(problems) == 0 {
		fmt.Fprintln(os.Stderr, "There is no skill to import. If the folder holds archives, unpack them and import again.")
	}
	return submitFolders(ctx, c, folder.ReadImport, dirs, problems, options)
}

func (o importOptions) finishProject(ctx context.Context, c *client.Client, dir string, b batch, options api.SubmitOptions) error {
	status := b.status(options)
	if err := o.offer(ctx, c, b); err != nil {
		return err
	}
	// A first check records the approved versions, which tell saved state from an edit.
	if _, err := daemon.SyncOnce(ctx, c, dir, nil); err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "%s is a project's folder, with the scope %s. Nothing was written there; import again after a change.\n", term.Line(dir), options.Scope)
	if isConnected(dir) {
		fmt.Fprintln(os.Stderr, "The project is connected, so the hook denies each of its skills until that is approved.")
	}
	fmt.Fprintln(os.Stderr, "If it is your own skills folder, as in a dotfiles repository, import it with --tracked.")
	return status
}

// isConnected reports whether the local server looks after dir.
func isConnected(dir string) bool {
	_, local := serverURL()
	if local == "" {
		return false
	}
	connections, _ := connect.Connections(string(local)) // serve reports the fault
	return slices.ContainsFunc(connections, func(c connect.Connection) bool { return c.Skills == dir })
}

// check refuses before anything is submitted or gated.
func (o importOptions) check(ctx context.Context, c *client.Client, dir string) error {
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return invalid(fmt.Errorf("%s is a file; name the folder that holds the skills, and unpack an archive into one first", dir))
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return fmt.Errorf("%w; name the folder that holds the agent's skills", err)
	}
	if slices.ContainsFunc(entries, skill.IsSkillEntry) {
		return invalid(fmt.Errorf("%s is one skill; import the folder that holds it, or use skillbus submit", dir))
	}
	if me, err := c.Me(ctx); err == nil && me.Role != api.Owner {
		return invalid(errors.New("only an owner may import; set SKILLBUS_TOKEN to an owner's token, or propose the skills with skillbus submit"))
	}
	tokens, err := c.Tokens(ctx)
	if err == nil && !slices.ContainsFunc(tokens, func(t api.Token) bool { return t.Name == o.agent && t.Role == api.Agent }) {
		return invalid(fmt.Errorf("there is no agent named %q; see skillbus token list", o.agent))
	}
	return err
}
