package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/services/agent/connect"
	"github.com/skillbus/skillbus/services/agent/doctor"
	"github.com/skillbus/skillbus/services/skillbus/datadir"
	"github.com/skillbus/skillbus/services/skillbus/render"
)

func doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "List what your agents will load, and try whether the gate works",
		Long: `List the skills, commands and plugins that the agents on this machine will load,
gated or not, each with the verdict of a scan. Then try each connection's sync and
hook, and the sandbox.

The exit status is 1 if one of those does not work. An ungated or flagged item is
no failure, and nothing is changed.

It cannot see what is built into an agent, or what --add-dir, --plugin-dir or
managed settings add. An item's state is one of:
  approved    it is its active version, as of the last sync
  edited      it differs from that version
  unapproved  it has no active version
  original    it was there when the folder was gated, and loads until you decide
  ungated     it is outside the gate

--json prints ok, items (agent, folder, kind, name, path, state, gated, flagged,
findings) and checks (name, folder, ok, detail).`,
		Example: `  skillbus doctor
  skillbus doctor --json`,
		Args: cobra.NoArgs,
	}
	show := withJSONFlag(cmd, render.Doctor)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		report, err := examineMachine(cmd.Context())
		if err != nil {
			return err
		}
		return cmp.Or(show(report), failIf(!report.OK))
	}
	return cmd
}

func examineMachine(ctx context.Context) (doctor.Report, error) {
	setup, noSetup := connectOptions{}.setup(connect.Claude)
	dir, noDir := os.Getwd()
	config := datadir.Dir(setup.Data).ConfigFile("")
	if _, err := os.Stat(config); err != nil {
		config = ""
	}
	scanner, noScanner := configuredScanner(config)
	if err := errors.Join(noSetup, noDir, noScanner); err != nil {
		return doctor.Report{}, err
	}
	report := doctor.Machine{Setup: setup, Dir: dir, Scanner: scanner.Scanner, Dial: dialAsSync}.Examine(ctx)
	if _, err := offlineLimit(); err != nil {
		report.Add("hook", "", "", err)
	}
	return report, ctx.Err()
}

// dialAsSync passes over an owner's SKILLBUS_TOKEN, which sync would not be using.
func dialAsSync(ctx context.Context, url string) (*client.Client, error) {
	usual, _ := serverURL()
	url = cmp.Or(url, usual)
	tokens := []string{storedToken(url)}
	if url == usual {
		tokens = append(tokens, os.Getenv("SKILLBUS_TOKEN"))
	}
	err := fmt.Errorf("there is no agent's token for %s; "+
		"start skillbus serve, or set SKILLBUS_TOKEN to one and run skillbus service install", url)
	for _, token := range tokens {
		if token == "" {
			continue
		}
		c := client.New(url, token)
		if me, failure := c.Me(ctx); failure != nil {
			return nil, failure
		} else if me.Role == api.Agent {
			return c, nil
		}
	}
	return nil, err
}
