package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/skillbus/term"
)

func discoverCommand() *cobra.Command {
	var sources skill.Sources
	cmd := &cobra.Command{
		Use:   "discover DIR...",
		Short: "Show the skills that the loader sees",
		Long: `Show every skill at or under each folder, and why any cannot be loaded.

Of two skills with one name, workspace beats managed, which beats bundled.
Within a rank, the first is kept and the second is an error. A folder given without
a flag is a workspace. Exits 1 if a skill cannot be loaded.

Hidden and linked subfolders are searched, but not local ones such as node_modules.
All that is under a skill belongs to it, even another SKILL.md. --json prints
skills, shadowed and errors.`,
		Example: `  skillbus discover examples/skills
  skillbus discover --bundled ./vendor/skills --workspace ./skills --json`,
	}
	show := withJSONFlag(cmd, printCatalog)
	cmd.RunE = func(_ *cobra.Command, dirs []string) error {
		sources.Workspace = append(sources.Workspace, dirs...)
		if len(sources.Workspace)+len(sources.Managed)+len(sources.Bundled) == 0 {
			return errors.New("name a folder to search, as in: skillbus discover ./skills")
		}
		// A ranked folder that does not exist yet is reported with the other errors.
		if err := pathsExist(dirs); err != nil {
			return err
		}
		catalog := skill.Discover(sources)
		return cmp.Or(show(catalog), failIf(len(catalog.Errors) > 0))
	}
	cmd.Flags().StringArrayVar(&sources.Bundled, "bundled", nil, "a `DIR` of skills that ship with the agent (lowest rank)")
	cmd.Flags().StringArrayVar(&sources.Managed, "managed", nil, "a `DIR` of installed skills")
	cmd.Flags().StringArrayVar(&sources.Workspace, "workspace", nil, "a `DIR` of the user's or agent's own skills (highest rank)")
	return cmd
}

func printCatalog(c skill.Catalog) error {
	out := bufio.NewWriter(os.Stdout)
	detail := func(label string, values ...string) {
		if len(values) > 0 {
			fmt.Fprintf(out, "  %s %s\n", term.Dim(label), term.Line(strings.Join(values, ", ")))
		}
	}
	for _, s := range c.Skills {
		fmt.Fprintf(out, "%s  %s  %s\n", term.Bold(term.Line(s.Name)), s.Ceiling, term.Dim(term.Line(s.Path)))
		fmt.Fprintf(out, "  %s\n", term.Line(strings.Join(strings.Fields(s.Description), " ")))
		detail("tools:", s.Tools...)
		detail("domains:", s.Domains...)
		for _, t := range s.Triggers {
			detail("cron:", t.String())
		}
	}
	for _, s := range c.Shadowed {
		fmt.Fprintf(out, "%s  %s  %s\n", term.Line(s.Name), term.Warn(string(s.Rank)+", shadowed by a higher rank"), term.Dim(term.Line(s.Path)))
	}
	if err := out.Flush(); err != nil {
		return err
	}
	for _, e := range c.Errors {
		fmt.Fprintln(os.Stderr, term.Line(e.Error()))
	}
	fmt.Fprintf(os.Stderr, "%s, %s\n", term.Count(len(c.Skills), "skill"), term.Count(len(c.Errors), "error"))
	return nil
}
