package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/skillbus/skillbus/services/internal/app"
	"github.com/skillbus/skillbus/services/internal/store"
	"github.com/skillbus/skillbus/services/skillbus/datadir"
	"github.com/skillbus/skillbus/services/skillbus/render"
	"github.com/skillbus/skillbus/services/skillbus/server"
	"github.com/skillbus/skillbus/services/skillbus/term"
)

func restoreCommand() *cobra.Command {
	var dataFlag string
	var nats server.NATSOptions
	cmd := &cobra.Command{
		Use:   "restore FILE",
		Short: "Fill an empty data folder or NATS server from a backup",
		Long: `Fill an empty data folder, or an empty NATS server or cluster, from a backup.
No skillbus may be running on it. A restore that is cut short can be run again.

The backup may lack later revocations. Agents' tokens, delivery and triggers
therefore wait until an owner runs skillbus resume.`,
		Example: `  skillbus restore skillbus.backup --data /var/lib/skillbus
  skillbus restore skillbus.backup --nats nats://nats-1:4222 --nats-creds worker.creds`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			data, err := datadir.Find(dataFlag)
			if err != nil {
				return err
			}
			err = restoreFile(cmd.Context(), args[0], data, nats)
			if errors.Is(err, store.ErrInvalidBackup) || errors.Is(err, store.ErrNotEmpty) {
				return invalid(err)
			}
			return err
		},
	}
	cmd.Flags().StringVar(&dataFlag, "data", "", "the data `DIR` to fill (default: that of skillbus serve)")
	nats.AddFlags(cmd.Flags())
	// Nothing connects to the embedded server, and another may have its port.
	nats.Listen = "127.0.0.1:0"
	_ = cmd.Flags().MarkHidden("nats-listen")
	return cmd
}

func restoreFile(ctx context.Context, path string, data datadir.Dir, nats server.NATSOptions) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	contents, err := store.CheckBackup(file)
	if err != nil {
		return fmt.Errorf("%s: %w; nothing was changed", path, err)
	}
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return fmt.Errorf("a backup is read twice, so it must be a file: %w", err)
	}
	if nats.Embedded() {
		if err := os.MkdirAll(string(data), 0o700); err != nil {
			return err
		}
	}
	b, err := nats.Open(data, 5*time.Second)
	if err != nil {
		return err
	}
	defer b.Close()
	if err := store.Restore(ctx, b, file, contents); errors.Is(err, store.ErrNotEmpty) {
		return err
	} else if err != nil {
		return fmt.Errorf("the restore did not finish, and can be run again: %w", err)
	}
	fmt.Printf("restored %s and %s from %s, up to position %d\n",
		term.Count(contents.Events, "event"), term.Count(contents.Archives, "archive"), contents.Time.Format(time.RFC3339), contents.Position)
	render.Faults(os.Stderr, contents.Faults)
	fmt.Fprintln(os.Stderr, "Start the server, repeat any revocation made since then, and run: skillbus resume")
	if !nats.Embedded() {
		return nil
	}
	return renameForeignToken(data, contents)
}

// renameForeignToken moves a default agent's token that another log issued out
// of the way, so that the server issues one that works.
func renameForeignToken(data datadir.Dir, contents store.BackupContents) error {
	token, path := data.Read(datadir.AgentTokenFile), data.Path(datadir.AgentTokenFile)
	if contents.SecretHashes[app.HashSecret(token)] {
		return nil
	}
	fmt.Fprintf(os.Stderr, "To keep the default agent's token, first copy the old %s to %s; otherwise the server replaces it.\n",
		datadir.AgentTokenFile, path)
	if token == "" {
		return nil
	}
	return os.Rename(path, path+".old")
}
