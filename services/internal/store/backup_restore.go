package store

import (
	"cmp"
	"context"
	"io"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/skillbus/skillbus/services/internal/bus"
)

const archivesAtOnce = 16

// Restore fills an empty store from a backup that Check has described.
//
// The gaps that trimming left are closed up towards the end. Recent events
// thus keep their positions and none gets a lower one, so a client that carries
// on from a position within the backup misses nothing.
func Restore(ctx context.Context, b *bus.Bus, from io.Reader, checked BackupContents) error {
	log, err := BeginRestore(ctx, b, checked.Position-uint64(checked.Events)+1)
	if err != nil {
		return err
	}
	archives, err := OpenArchives(ctx, b)
	if err != nil {
		return err
	}
	puts, putting := errgroup.WithContext(ctx)
	puts.SetLimit(archivesAtOnce)
	memory := semaphore.NewWeighted(maxLine)
	_, err = read(from, func(l line) error {
		if m := l.Message; m != nil {
			return log.Add(putting, Message{Subject: m.Subject, Notes: m.Notes, Body: append(m.Bytes, m.Event...)})
		}
		if a := l.Archive; a != nil {
			if err := memory.Acquire(putting, int64(len(a.Bytes))); err != nil {
				return err
			}
			puts.Go(func() error {
				defer memory.Release(int64(len(a.Bytes)))
				return archives.Restore(putting, a.ID, a.Bytes)
			})
		}
		return nil
	})
	// A put that fails also ends the reading, and is the better explanation.
	if err := cmp.Or(puts.Wait(), err); err != nil {
		return err
	}
	return log.Finish(ctx, checked.Time)
}
