package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillbus/skillbus/pkg/policy"
	"github.com/skillbus/skillbus/services/agent/runner"
	"github.com/skillbus/skillbus/services/skillbus/datadir"
	"github.com/skillbus/skillbus/services/skillbus/term"
)

func secretCommand() *cobra.Command {
	var dataFlag string
	withSecrets := func(run func(context.Context, runner.Secrets, []string) error) func(*cobra.Command, []string) error {
		return func(cmd *cobra.Command, args []string) error {
			data, err := datadir.Find(dataFlag)
			if err != nil {
				return err
			}
			return run(cmd.Context(), runner.SecretsIn(string(data)), args)
		}
	}
	cmd := &cobra.Command{
		Use:   "secret",
		Short: "Keep the values of granted secrets on this machine",
		Long: `Keep the values that this machine's runner gives to runs.

A run gets only those that its grant names, as variables. They lie in the data
folder and never go to the server. A granted name that is not set here is taken
from the runner's environment.`,
		Example: `  skillbus secret set NOTION_TOKEN
  skillbus grant notion-tasks --secret NOTION_TOKEN`,
		Args: cobra.NoArgs,
		RunE: needsSubcommand,
	}
	cmd.PersistentFlags().StringVar(&dataFlag, "data", "", "the data `DIR`, if serve is given one")
	cmd.AddCommand(&cobra.Command{
		Use:     "set VAR",
		Short:   "Set a secret, from standard input",
		Example: "  skillbus secret set NOTION_TOKEN\n  pass show notion | skillbus secret set NOTION_TOKEN",
		Args:    cobra.MinimumNArgs(1),
		RunE:    withSecrets(setSecret),
	}, &cobra.Command{
		Use:     "list",
		Short:   "List the names of the secrets that are set",
		Example: "  skillbus secret list",
		Args:    cobra.NoArgs,
		RunE: withSecrets(func(_ context.Context, secrets runner.Secrets, _ []string) error {
			names, err := secrets.Names()
			for _, name := range names {
				fmt.Println(name)
			}
			return err
		}),
	}, &cobra.Command{
		Use:     "remove VAR",
		Short:   "Forget a secret",
		Example: "  skillbus secret remove NOTION_TOKEN",
		Args:    cobra.ExactArgs(1),
		RunE: withSecrets(func(_ context.Context, secrets runner.Secrets, args []string) error {
			if err := secrets.Remove(args[0]); err != nil {
				return invalid(err)
			}
			fmt.Println("removed", args[0])
			return nil
		}),
	})
	return cmd
}

func setSecret(ctx context.Context, secrets runner.Secrets, args []string) error {
	name := args[0]
	if len(args) > 1 || strings.Contains(name, "=") {
		return invalid(errors.New("give the variable's name alone; its value is then asked for, so that no shell history holds it"))
	}
	if err := policy.CheckSecretName(name); err != nil {
		return invalid(err)
	}
	value, err := readSecret(ctx, name)
	if err != nil {
		return err
	}
	if err := secrets.Set(name, value); err != nil {
		return invalid(err)
	}
	fmt.Println("set", name)
	return nil
}

func readSecret(ctx context.Context, name string) (string, error) {
	if term.IsTerminal(os.Stdin) {
		return term.AskSecret(ctx, name+": ")
	}
	text, err := io.ReadAll(io.LimitReader(os.Stdin, 2*runner.MaxSecretSize))
	return strings.TrimRight(string(text), "\r\n"), err
}
