package main

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/services/skillbus/term"
)

func rescanCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "rescan [NAME...]",
		Short: "Repeat failed scans, and wait for those that new rules call for",
		Long: `Scan every pending or active version whose scan failed, or that the present rules
have yet to scan. The server scans the latter by itself; this waits for it.
If a model gives second opinions, send it each pending or active version that
has none.
No decision is undone: new warnings are listed, for you to act on.`,
		Example: `  skillbus rescan
  skillbus rescan notion-tasks`,
		ValidArgsFunction: completeSkill,
		RunE:              asOwner(rescan),
	}
}

func rescan(ctx context.Context, c *client.Client, names []string) error {
	names, err := namesOr(ctx, c, names, api.Query{})
	if err != nil {
		return err
	}
	results := make([]api.Rescan, len(names))
	progress := term.NewProgress("scanning", len(names))
	var requests errgroup.Group
	requests.SetLimit(maxConcurrentRequests)
	for i, name := range names {
		requests.Go(func() (err error) {
			defer progress.Step()
			if results[i], err = c.Rescan(ctx, name); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			return nil
		})
	}
	err = requests.Wait()
	progress.Clear()
	scanned, asked := 0, 0
	for _, r := range results {
		scanned, asked = scanned+r.Scanned, asked+r.Asked
		if r.NewWarnings > 0 {
			fmt.Printf("%s has %s; see skillbus show %[1]s\n", r.Name, term.Bad(term.Count(r.NewWarnings, "new warning")))
		}
	}
	fmt.Fprintf(os.Stderr, "%s scanned again; a scan by the present rules is not repeated\n", term.Count(scanned, "version"))
	if asked > 0 {
		fmt.Fprintf(os.Stderr, "%s sent for a second opinion; skillbus show has it once the model answers\n", term.Count(asked, "version"))
	}
	return err
}
