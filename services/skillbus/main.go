// Skillbus is the gate between the skills that agents write and the skills
// that they run. This binary holds every command and the wiring of the server.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/skillbus/skillbus/services/internal/telemetry"
	"github.com/skillbus/skillbus/services/skillbus/server"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal asks for a clean stop; a second one ends the process.
	context.AfterFunc(ctx, func() {
		stop()
		time.Sleep(server.StopTimeout)
		os.Exit(2) // No message, since a blocked terminal may be the cause.
	})
	os.Exit(exitStatus(rootCommand().ExecuteContext(ctx)))
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "skillbus",
		Short:         "The gate between the skills that agents write and the skills that they run",
		Version:       telemetry.Version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, c := range commands {
			c.GroupID = title
			root.AddCommand(c)
		}
	}
	cobra.EnableCommandSorting = false
	group("Write and check skills, without a server",
		newCommand(), discoverCommand(), lintCommand(), scanCommand(), rulesCommand(), nextCommand())
	group("Run the gate",
		serveCommand(), loginCommand(), connectCommand(), importCommand(), serviceCommand(), doctorCommand())
	group("Draft and receive skills, as an agent",
		submitCommand(), editCommand(), listCommand(), showCommand(), diffCommand(), syncCommand(),
		catalogCommand(), addCommand(), removeCommand(),
		runCommand(), secretCommand(), consentCommand(), runsCommand(), checkCommand(), mcpCommand(), hookCommand())
	group("Decide, as an owner or a reviewer",
		reviewCommand(), approveCommand(), grantCommand(), rejectCommand(), revokeCommand(), keepCommand(), eraseCommand(),
		publishCommand(), unpublishCommand(),
		shareCommand(), unshareCommand(), assignCommand(), triggerCommand(), rescanCommand())
	group("Operate, as an owner",
		sourceCommand(), tokenCommand(), eventsCommand(), statusCommand(), fleetCommand(), notifyCommand(),
		verifyCommand(), backupCommand(), restoreCommand(), resumeCommand())
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	showUsageOnBadArgs(root)
	return root
}

// showUsageOnBadArgs adds to cobra's count of the arguments what they should be.
func showUsageOnBadArgs(cmd *cobra.Command) {
	if check := cmd.Args; check != nil {
		cmd.Args = func(cmd *cobra.Command, args []string) error {
			if err := check(cmd, args); err != nil {
				return fmt.Errorf("%w\nUsage: %s", err, cmd.UseLine())
			}
			return nil
		}
	}
	for _, sub := range cmd.Commands() {
		showUsageOnBadArgs(sub)
	}
}

// needsSubcommand is the RunE of a command that only groups others. Cobra's
// default would exit 0 on a misspelt one.
func needsSubcommand(cmd *cobra.Command, _ []string) error {
	return fmt.Errorf("%s needs a command; see %s --help", cmd.Name(), cmd.CommandPath())
}
