package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/services/internal/review"
	"github.com/skillbus/skillbus/services/skillbus/render"
	"github.com/skillbus/skillbus/services/skillbus/term"
)

func sourceCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "source",
		Short: "Take skills from git repositories, and keep looking for changes",
		Args:  cobra.NoArgs,
		RunE:  needsSubcommand,
	}
	cmd.AddCommand(sourceAddCommand(), sourcePullCommand(), sourceListCommand(), sourceRemoveCommand())
	return cmd
}

func sourceAddCommand() *cobra.Command {
	var request api.SourceRequest
	cmd := &cobra.Command{
		Use:   "add SCOPE URL",
		Short: "Take a repository's skills as drafts named SCOPE/NAME, and keep looking",
		Long: `Take a repository's skills as drafts named SCOPE/NAME, and keep looking.

The server fetches the URL, with the credentials in its own environment. To start
or stop following, add the same repository again.

With --follow, an update that asks for nothing new is approved once it is WAIT old.
` + review.FollowTrust + `.`,
		Example: `  skillbus source add team https://git.example.com/team/skills.git
  skillbus source add data git@git.example.com:data/tools.git --path skills --follow 24h`,
		Args: cobra.ExactArgs(2),
	}
	cmd.Flags().StringVar(&request.Ref, "ref", "", "the branch, tag or full commit hash `REF` (default: the default branch)")
	cmd.Flags().StringVar(&request.Path, "path", "", "search only this `FOLDER` of the repository")
	cmd.Flags().StringVar(&request.Agent, "agent", "", "the `NAME` of the agent that new skills belong to")
	cmd.Flags().Func("follow", "approve an update that asks for nothing new after this `WAIT`, such as 12h or 7d; 0s is at once",
		func(text string) (err error) {
			request.FollowSeconds, err = parseWait(text)
			return err
		})
	show := withJSONFlag(cmd, func(s api.Source) error { return printSources([]api.Source{s}) })
	cmd.RunE = asOwner(func(ctx context.Context, c *client.Client, args []string) error {
		request.Scope, request.URL = args[0], repositoryURL(args[1])
		source, err := c.AddSource(ctx, request)
		if err != nil {
			return err
		}
		if request.FollowSeconds != nil && !cmd.Flags().Changed("json") {
			fmt.Println(term.Warn(review.FollowTrust + "."))
		} else if request.FollowSeconds != nil {
			fmt.Fprintln(os.Stderr, review.FollowTrust+".")
		}
		if source, err = awaitPull(ctx, c, source); err != nil {
			return err
		}
		defer adviseOnSource(source)
		return cmp.Or(show(source), failIf(source.Error != ""))
	})
	return cmd
}

// parseWait reads a duration or a number of days, and rounds it up to seconds.
func parseWait(text string) (*int64, error) {
	wait, err := time.ParseDuration(text)
	if number, ok := strings.CutSuffix(text, "d"); ok {
		var days uint64
		days, err = strconv.ParseUint(number, 10, 16)
		wait = time.Duration(days) * 24 * time.Hour
	}
	if err != nil || wait < 0 {
		return nil, errors.New("give a wait such as 30m, 12h or 7d, or 0s for at once")
	}
	return new(int64(math.Ceil(wait.Seconds()))), nil
}

// repositoryURL takes a folder of this machine, as git clone does.
func repositoryURL(arg string) string {
	abs, err := filepath.Abs(arg)
	if info, statErr := os.Stat(arg); err != nil || statErr != nil || !info.IsDir() {
		return arg
	}
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(abs), "/")}).String()
}

func adviseOnSource(s api.Source) {
	switch {
	case s.Error != "":
		fmt.Fprintf(os.Stderr, "The source is added, and the server keeps trying. To undo that: skillbus source remove %s\n", s.Scope)
	case s.Pending > 0:
		fmt.Fprintf(os.Stderr, "Its new skills belong to %s; share or publish gives them to others. Decide with: skillbus review\n", term.Line(s.Agent))
	}
}

// awaitPull returns a source once its drafts are made and scanned, or it has stopped moving.
func awaitPull(ctx context.Context, c *client.Client, source api.Source) (api.Source, error) {
	for source.Busy() {
		now, err := c.Source(ctx, source.Scope, true)
		switch {
		case err != nil:
			return now, err
		case !now.Busy() || now.Pending != source.Pending || now.Unscanned != source.Unscanned:
		case now.Pulling != "" && now.Error == "":
			// Its worker may have stopped, and another can finish it.
			if now, err = c.PullSource(ctx, source.Scope); err != nil {
				return now, err
			}
		default:
			fmt.Fprintf(os.Stderr, "%s still has work waiting; check that every role is running with skillbus status\n", source.Scope)
			return now, nil
		}
		source = now
	}
	return source, nil
}

func sourcePullCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "pull [SCOPE]",
		Short: "Look at one source or all of them now, and wait for the scans",
		Long: `Look at one source or all of them now, and wait for the scans.

It exits 1 if a source cannot be pulled. A skill that cannot be taken is
listed, and stops no other.`,
		Example: "  skillbus source pull team",
		Args:    cobra.MaximumNArgs(1),
	}
	show := withJSONFlag(cmd, printSources)
	cmd.RunE = asOwner(func(ctx context.Context, c *client.Client, scopes []string) (err error) {
		sources := []api.Source{{}}
		if len(scopes) == 1 {
			sources[0].Scope = scopes[0]
		} else if sources, err = c.Sources(ctx); err != nil {
			return err
		}
		for i := range sources {
			if sources[i], err = c.PullSource(ctx, sources[i].Scope); err != nil {
				return err
			}
		}
		for i := range sources {
			if sources[i], err = awaitPull(ctx, c, sources[i]); err != nil {
				return err
			}
		}
		return cmp.Or(show(sources), failIf(slices.ContainsFunc(sources, func(s api.Source) bool { return s.Error != "" })))
	})
	return cmd
}

func sourceListCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List the sources, and what each one's last pull found",
		Example: "  skillbus source list --json",
		Args:    cobra.NoArgs,
	}
	show := withJSONFlag(cmd, printSources)
	cmd.RunE = asOwner(func(ctx context.Context, c *client.Client, _ []string) error {
		sources, err := c.Sources(ctx)
		if err != nil {
			return err
		}
		return show(sources)
	})
	return cmd
}

func printSources(sources []api.Source) error {
	if len(sources) == 0 {
		fmt.Fprintln(os.Stderr, "There are no sources. Add one with: skillbus source add SCOPE URL")
	}
	for _, s := range sources {
		render.Source(s)
	}
	return nil
}

func sourceRemoveCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "remove SCOPE",
		Short:   "Stop looking at a source, and withdraw its waiting drafts",
		Example: "  skillbus source remove team",
		Args:    cobra.ExactArgs(1),
		RunE: asOwner(func(ctx context.Context, c *client.Client, args []string) error {
			s, err := c.RemoveSource(ctx, args[0])
			if err != nil {
				return err
			}
			fmt.Printf("Removed the source %s, and withdrew %s. Its approved skills stay until you revoke them: skillbus list --search %[1]s/\n",
				s.Scope, term.Count(s.Pending, "waiting draft"))
			return nil
		}),
	}
}
