package main

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/services/skillbus/term"
)

func diffCommand() *cobra.Command {
	var from, to string
	cmd := &cobra.Command{
		Use:   "diff NAME",
		Short: "Show what the waiting draft changes in the active version",
		Long: `Show what the waiting draft changes in the active version.

If no version is active, every line is new. If no draft waits, it shows what
the active version changed.`,
		Example: `  skillbus diff notion-tasks
  skillbus diff notion-tasks --from 3f9a1c0b7e42 --to 81d04e6c22af`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeSkill,
		RunE: asAgent(func(ctx context.Context, c *client.Client, args []string) error {
			diff, err := c.Diff(ctx, args[0], from, to)
			if err != nil {
				return err
			}
			return printDiff(diff)
		}),
	}
	cmd.Flags().StringVar(&from, "from", "", "the `DIGEST` to compare with")
	cmd.Flags().StringVar(&to, "to", "", "the `DIGEST` to show the changes of")
	return cmd
}

func printDiff(diff api.Diff) error {
	out := bufio.NewWriter(os.Stdout)
	for _, file := range diff.Files {
		fmt.Fprintln(out, term.Bold(file.Change+" "+term.Line(file.Path)), file.Note)
		for line := range strings.Lines(term.Block(file.Unified)) {
			switch line = strings.TrimSuffix(line, "\n"); {
			case strings.HasPrefix(line, "+"):
				line = term.Good(line)
			case strings.HasPrefix(line, "-"):
				line = term.Bad(line)
			case strings.HasPrefix(line, "@"):
				line = term.Dim(line)
			}
			fmt.Fprintln(out, line)
		}
	}
	return out.Flush()
}
