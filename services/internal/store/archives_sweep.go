package store

import (
	"context"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/nats-io/nats.go/jetstream"
)

// Delete removes an archive that no event names.
func (s *Archives) Delete(ctx context.Context, id string) error {
	return s.stream.Purge(ctx, jetstream.WithPurgeSubject(prefix+id+".*"))
}

// Sweep deletes the archives that were stored before a time and are not named.
// They are left by drafts that lost a race, and by workers that were killed.
func (s *Archives) Sweep(ctx context.Context, named map[string]bool, before time.Time) error {
	stored, err := s.subjects(ctx, chunkSubject("*", 0))
	if err != nil {
		return err
	}
	for subject := range stored {
		id, _, _ := strings.Cut(strings.TrimPrefix(subject, prefix), ".")
		parsed, err := uuid.Parse(id)
		if err == nil && !named[id] && time.Unix(parsed.Time().UnixTime()).Before(before) {
			if err := s.Delete(ctx, id); err != nil {
				return err
			}
		}
	}
	return nil
}
