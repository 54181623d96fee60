package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/services/internal/store"
	"github.com/skillbus/skillbus/services/skillbus/render"
	"github.com/skillbus/skillbus/services/skillbus/term"
)

func backupCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "backup FILE",
		Short: "Copy a running server's log and archives to a file",
		Long: `Copy the log and every archive to FILE, as they were at one moment. The server
carries on meanwhile. FILE appears only once it is whole, and only you can read
it: it holds every skill, and the hashes of all tokens.

If the store is damaged, the rest is still copied and the exit status is 1.`,
		Example: "  skillbus backup skillbus.backup",
		Args:    cobra.ExactArgs(1),
		RunE: asOwner(func(ctx context.Context, c *client.Client, args []string) error {
			contents, err := saveBackup(ctx, c, args[0])
			if err != nil {
				return err
			}
			fmt.Printf("saved %s and %s to %s\n", term.Count(contents.Events, "event"), term.Count(contents.Archives, "archive"), args[0])
			if len(contents.Faults) > 0 {
				render.Faults(os.Stderr, contents.Faults)
				return invalid(errors.New("the store is damaged, and so is this copy of it; keep your earlier backups"))
			}
			return nil
		}),
	}
}

func saveBackup(ctx context.Context, c *client.Client, path string) (contents store.BackupContents, err error) {
	// Renaming over a device or a link would replace it rather than write to it.
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return contents, fmt.Errorf("%s is not a file; name the file to write", path)
	}
	stream, err := c.Backup(ctx)
	if err != nil {
		return contents, err
	}
	defer stream.Close()
	file, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*")
	if err != nil {
		return contents, err
	}
	defer os.Remove(file.Name())
	out := bufio.NewWriterSize(file, 1<<20)
	contents, err = store.CheckBackup(io.TeeReader(stream, out))
	if err := cmp.Or(err, out.Flush(), file.Sync(), file.Close()); err != nil {
		return contents, fmt.Errorf("no backup was written: %w", err)
	}
	if len(contents.Faults) > 0 {
		if _, err := os.Stat(path); err == nil {
			render.Faults(os.Stderr, contents.Faults)
			return contents, invalid(fmt.Errorf("the store is damaged, so the earlier %s was kept; name a new file to copy what is left", path))
		}
	}
	if err := os.Rename(file.Name(), path); err != nil {
		return contents, err
	}
	if dir, err := os.Open(filepath.Dir(path)); err == nil {
		_ = dir.Sync() // Windows cannot sync a folder.
		dir.Close()
	}
	return contents, nil
}
