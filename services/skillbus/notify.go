package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"sync"

	"github.com/spf13/cobra"

	"github.com/skillbus/skillbus/services/internal/config"
	"github.com/skillbus/skillbus/services/notifier"
	"github.com/skillbus/skillbus/services/skillbus/datadir"
	"github.com/skillbus/skillbus/services/skillbus/term"
)

func notifyCommand() *cobra.Command {
	var dataFlag, configFile string
	test := &cobra.Command{
		Use:   "test",
		Short: "Send a test message to each destination",
		Long: `Send a test message to each destination under notify in skillbus.yaml.

It needs no server, only the variables that the file names. It exits 1 if a
destination does not take the message.`,
		Example: `  skillbus notify test
  skillbus notify test --config /etc/skillbus/skillbus.yaml`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			data, err := datadir.Find(dataFlag)
			if err != nil {
				return err
			}
			return notifyTest(cmd.Context(), data, data.ConfigFile(configFile))
		},
	}
	test.Flags().StringVar(&dataFlag, "data", "", "the server's data `DIR` (default: SKILLBUS_DATA, or skillbus in your configuration folder)")
	test.Flags().StringVar(&configFile, "config", "", "the configuration `FILE` (default: skillbus.yaml in the data folder)")
	cmd := &cobra.Command{Use: "notify", Short: "Check where notifications go", Example: "  skillbus notify test",
		Args: cobra.NoArgs, RunE: needsSubcommand}
	cmd.AddCommand(test)
	return cmd
}

func notifyTest(ctx context.Context, data datadir.Dir, file string) error {
	c, err := config.Load(file)
	if err != nil {
		return err
	}
	destinations, err := notifier.Resolve(c.Notify, os.Getenv)
	if err != nil {
		return invalid(err)
	}
	if len(destinations) == 0 {
		return invalid(fmt.Errorf("%s lists no destination under notify; see docs/notifications.md", file))
	}
	publicURL := cmp.Or(c.PublicURL, data.Read(datadir.URLFile), "http://"+defaultListen)
	failures := make([]error, len(destinations))
	var tests sync.WaitGroup
	for i, d := range destinations {
		tests.Go(func() { failures[i] = d.Test(ctx, publicURL) })
	}
	tests.Wait()
	for i, d := range destinations {
		if failures[i] == nil {
			fmt.Printf("ok      %s\n", term.Line(d.Name))
		} else {
			fmt.Printf("FAILED  %s: %v\n", term.Line(d.Name), failures[i])
			err = errReported
		}
	}
	return err
}
