package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/services/skillbus/term"
)

// bulkOptions is what --all does, and to which skills.
type bulkOptions struct {
	action api.BulkAction
	query  api.Query
	asOf   uint64
	// complete adds what the command's own flags say.
	complete func(*api.Bulk)
}

// withAll lets a command that takes names take --all instead. Of its own flags, only
// ownFlag goes with that.
func withAll(cmd *cobra.Command, ownFlag string, o bulkOptions) *cobra.Command {
	flags := pflag.NewFlagSet("all", pflag.ContinueOnError)
	all := flags.Bool("all", false, "in place of names, every skill that matches; they are listed first")
	flags.Uint64Var(&o.asOf, "as-of", 0, "with --all, do not ask, and take what was listed at this `POSITION`")
	registerFilters(flags, &o.query)
	cmd.Flags().AddFlagSet(flags)
	checkNames, byName := cmd.Args, cmd.RunE
	cmd.Args = func(cmd *cobra.Command, names []string) (err error) {
		cmd.Flags().Visit(func(f *pflag.Flag) {
			isBulk := flags.Lookup(f.Name) != nil
			if isBulk && !*all {
				err = fmt.Errorf("--%s goes with --all, in place of names", f.Name)
			} else if !isBulk && *all && f.Name != ownFlag {
				err = fmt.Errorf("--%s does not go with --all; name the skills that it is for", f.Name)
			}
		})
		switch {
		case err != nil:
			return err
		case !*all:
			return checkNames(cmd, names)
		case len(names) > 0:
			return errors.New("give either names or --all")
		}
		return nil
	}
	cmd.RunE = func(cmd *cobra.Command, names []string) error {
		if *all {
			return asOwner(o.run)(cmd, nil)
		}
		return byName(cmd, names)
	}
	return cmd
}

func (o bulkOptions) run(ctx context.Context, c *client.Client, _ []string) error {
	selection, err := c.Selection(ctx, o.query)
	if err != nil {
		return err
	}
	var listed []api.Listed
	leftOut := reasons{}
	for _, s := range selection.Skills {
		if o.asOf != 0 && s.Changed > o.asOf {
			leftOut["has arrived or changed since it was listed"]++
		} else {
			listed = append(listed, s.Listed)
		}
	}
	if o.asOf == 0 {
		if listed, err = o.confirm(ctx, c, listed, selection.Position); err != nil {
			return err
		}
	}
	done, err := o.send(ctx, c, listed, leftOut, false)
	printBulk(o.action, done)
	leftOut.print()
	return err
}

// confirm lists the skills that the action would take, and asks.
func (o bulkOptions) confirm(ctx context.Context, c *client.Client, listed []api.Listed, position uint64) (taken []api.Listed, _ error) {
	leftOut := reasons{}
	planned, err := o.send(ctx, c, listed, leftOut, true)
	if err != nil {
		return nil, err
	}
	for _, result := range planned {
		fmt.Println(describeResult(result))
		taken = append(taken, result.Listed)
	}
	leftOut.print()
	if len(taken) == 0 {
		return nil, nil
	}
	what := fmt.Sprintf("%s %s", o.action, term.Count(len(taken), "skill"))
	if !term.IsTerminal(os.Stdin) {
		return nil, invalid(fmt.Errorf("nothing was done, since there is no terminal to ask on; to %s as listed, add --as-of %d", what, position))
	}
	return taken, mustConfirm(ctx, false, "Do you want to "+what+"?", "nothing was done")
}

// send returns the skills that the action took, also after an error, and counts the others.
func (o bulkOptions) send(ctx context.Context, c *client.Client, listed []api.Listed, leftOut reasons, dryRun bool) (
	taken []api.BulkResult, _ error,
) {
	progress := term.NewProgress(string(o.action), len(listed))
	defer progress.Clear()
	for batch := range slices.Chunk(listed, api.MaxBulk) {
		b := api.Bulk{Action: o.action, Skills: batch, DryRun: dryRun}
		if o.complete != nil {
			o.complete(&b)
		}
		report, err := c.Bulk(ctx, b)
		if err != nil {
			return taken, withFlag(err)
		}
		for _, result := range report.Results {
			progress.Step()
			if result.LeftOut != "" {
				leftOut[result.LeftOut]++
			} else {
				taken = append(taken, result)
			}
		}
	}
	return taken, nil
}

func describeResult(r api.BulkResult) string {
	text := term.Line(r.Name) + "@" + api.ShortDigest(r.Digest)
	if r.Unconfined {
		text += " " + term.Warn("unconfined")
	}
	return text
}

func printBulk(action api.BulkAction, done []api.BulkResult) {
	voted, stuck := 0, 0
	for _, result := range done {
		if result.AwaitsSecond {
			voted++
		}
		if result.TooFewApprovers {
			stuck++
		}
	}
	pastTense := map[api.BulkAction]string{api.BulkApprove: "approved", api.BulkReject: "rejected", api.BulkPublish: "published"}
	printTotals(pastTense[action], len(done), voted)
	if stuck > 0 {
		fmt.Fprintf(os.Stderr, "For %d of them, nobody else is eligible to approve.\n", stuck)
	}
}

// printTotals says how many of the skills are done, and how many have only a vote.
func printTotals(done string, skills, voted int) {
	if voted == 0 || voted < skills {
		fmt.Println(done, term.Count(skills-voted, "skill"))
	}
	if voted > 0 {
		fmt.Println(term.Warn("waiting for a second approval of"), term.Count(voted, "skill"))
	}
}

// reasons counts the skills that were left out, by why.
type reasons map[string]int

func (r reasons) print() {
	mostFirst := func(a, b string) int { return cmp.Or(r[b]-r[a], cmp.Compare(a, b)) }
	for _, why := range slices.SortedFunc(maps.Keys(r), mostFirst) {
		each := "each"
		if r[why] == 1 {
			each = "it"
		}
		fmt.Fprintln(os.Stderr, term.Warn("left out"), r[why], "because", each, term.Line(why))
	}
}
