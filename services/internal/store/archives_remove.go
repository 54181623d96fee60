package store

import (
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/bus"
)

// maxSecureSweep is how many archives one sweep deletes securely, so that a later
// erasure finds no bytes that it cannot reach. Each costs a block's rewrite. Where there
// are more, their blocks are mostly dead, and NATS compacts those by itself.
const maxSecureSweep = 200

// Delete removes an archive that no event names. Its bytes may stay on disk.
func (s *Archives) Delete(ctx context.Context, id string) error {
	return s.stream.Purge(ctx, jetstream.WithPurgeSubject(archivePrefix+id+".*"))
}

// Erase is Delete that leaves no bytes.
func (s *Archives) Erase(ctx context.Context, id string) error {
	chunks, err := s.sequencesOf(ctx, id)
	if err != nil {
		return err
	}
	return secureDelete(ctx, s.bus, s.stream, chunks)
}

// Sweep deletes the archives that were stored before a time and are not named.
// They are left by drafts that lost a race, workers that were killed, and old runs.
func (s *Archives) Sweep(ctx context.Context, named map[string]bool, before time.Time) error {
	ids, err := s.unnamed(ctx, named)
	if err != nil {
		return err
	}
	ids = slices.DeleteFunc(ids, func(id string) bool {
		parsed, err := uuid.Parse(id)
		return err != nil || !time.Unix(parsed.Time().UnixTime()).Before(before)
	})
	for i, id := range ids {
		remove := s.Erase
		if i >= maxSecureSweep {
			remove = s.Delete
		}
		if err := remove(ctx, id); err != nil {
			return err
		}
	}
	return nil
}

// unnamed lists the IDs of the stored archives that are not named.
func (s *Archives) unnamed(ctx context.Context, named map[string]bool) ([]string, error) {
	info, err := bus.RetryStream(ctx, s.bus, func(ctx context.Context) (*jetstream.StreamInfo, error) {
		// Info writes to its handle, so the shared one cannot be used.
		stream, err := s.bus.JetStream.Stream(ctx, ArchivesStream)
		if err != nil {
			return nil, err
		}
		return stream.Info(ctx, jetstream.WithSubjectFilter(archivePrefix+"*.*"))
	})
	if err != nil {
		return nil, err
	}
	ids := map[string]bool{}
	for subject := range info.State.Subjects {
		if id, _, _ := strings.Cut(strings.TrimPrefix(subject, archivePrefix), "."); !named[id] {
			ids[id] = true
		}
	}
	return slices.Sorted(maps.Keys(ids)), nil
}

// chunksOfErased returns the sequences of each archive that is not named, and has one
// of the erased IDs, or holds the files of one of the erased digests.
func (s *Archives) chunksOfErased(ctx context.Context, named, erasedIDs, erasedDigests map[string]bool) (sequences []uint64, err error) {
	ids, err := s.unnamed(ctx, named)
	if err != nil {
		return nil, err
	}
	for _, id := range ids {
		if !erasedIDs[id] {
			digest, err := s.digestOf(ctx, id)
			if err != nil {
				return nil, err
			}
			if !erasedDigests[digest] {
				continue
			}
		}
		chunks, err := s.sequencesOf(ctx, id)
		if err != nil {
			return nil, err
		}
		sequences = append(sequences, chunks...)
	}
	return sequences, nil
}

// digestOf returns the digest of the files in an archive of unknown size, or "" if it
// holds something else.
func (s *Archives) digestOf(ctx context.Context, id string) (string, error) {
	r := s.read(ctx, events.Archive{ID: id, Size: skill.MaxArchiveSize})
	r.unsized = true
	digest, _ := skill.PackedDigest(r)
	if errors.Is(r.err, ErrDamaged) || errors.Is(r.err, io.EOF) {
		return digest, nil
	}
	return digest, r.err
}

// sequencesOf finds every message of an archive, including those that a repair replaced.
func (s *Archives) sequencesOf(ctx context.Context, id string) (sequences []uint64, err error) {
	for next := uint64(1); ; {
		msg, err := bus.RetryStream(ctx, s.bus, func(ctx context.Context) (leaderMessage, error) {
			return fromLeader(ctx, s.bus, s.stream, server.JSApiMsgGetRequest{Seq: next, NextFor: archivePrefix + id + ".*"})
		})
		if errors.Is(err, jetstream.ErrMsgNotFound) {
			return sequences, nil
		} else if err != nil {
			return nil, err
		}
		sequences, next = append(sequences, msg.Seq), msg.Seq+1
	}
}
