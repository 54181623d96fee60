package store

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/google/uuid"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/bus"
)

const (
	// ArchivesStream is the JetStream stream that holds the archives.
	ArchivesStream = "SKILLBUS_ARCHIVES"
	archivePrefix  = "skillbus.archives."
	// chunkSize fits the 1 MiB that a NATS message holds by default.
	chunkSize = 512 << 10
)

// ErrDamaged marks an archive that is missing or is not what its event says.
var ErrDamaged = errors.New("the stored archive is missing or damaged; submit the same files again to mend it, and check with skillbus verify")

// Archives stores skills' files and runs' output, in chunks, outside the log.
type Archives struct {
	bus    *bus.Bus
	stream jetstream.Stream
	quota  quota
}

// OpenArchives opens the archives' stream, and creates it if need be.
func OpenArchives(ctx context.Context, b *bus.Bus) (*Archives, error) {
	stream, err := b.Stream(ctx, jetstream.StreamConfig{
		Name: ArchivesStream, Subjects: []string{archivePrefix + ">"}, Storage: jetstream.FileStorage, AllowDirect: true,
	})
	if err != nil {
		return nil, fmt.Errorf("opening the archives: %w", err)
	}
	return &Archives{bus: b, stream: stream, quota: quota{copies: stream.CachedInfo().Config.Replicas}}, nil
}

// Put stores data, and returns once it is on disk.
func (s *Archives) Put(ctx context.Context, data []byte) (events.Archive, error) {
	// A version 7 UUID holds its time, which tells Sweep an archive's age.
	id, err := uuid.NewV7()
	if err != nil {
		return events.Archive{}, err
	}
	release, err := s.quota.reserve(ctx, s.bus, int64(len(data)))
	if err != nil {
		return events.Archive{}, err
	}
	defer release()
	return events.Archive{ID: id.String(), Size: int64(len(data))}, s.write(ctx, id.String(), data)
}

// Repair stores data as the archive's content again if the stored copy is
// damaged. Readers take the newest message of each chunk, so none is disturbed.
func (s *Archives) Repair(ctx context.Context, archive events.Archive, data []byte) (repaired bool, err error) {
	stored, err := s.Get(ctx, archive)
	if err != nil && !errors.Is(err, ErrDamaged) {
		return false, err
	}
	if bytes.Equal(stored, data) {
		return false, nil
	}
	release, err := s.quota.reserve(ctx, s.bus, archive.Size)
	if err != nil {
		return false, err
	}
	defer release()
	return true, s.write(ctx, archive.ID, data)
}

// Restore is Put for an archive from a backup, which keeps its ID.
func (s *Archives) Restore(ctx context.Context, id string, data []byte) error {
	if uuid.Validate(id) != nil {
		return fmt.Errorf("%.80q is not an archive's ID", id)
	}
	return s.write(ctx, id, data)
}

func (s *Archives) write(ctx context.Context, id string, data []byte) error {
	for n, chunk := range slices.Collect(slices.Chunk(data, chunkSize)) {
		if _, err := bus.Retry(ctx, func(ctx context.Context) (*jetstream.PubAck, error) {
			ack, err := s.bus.JetStream.Publish(ctx, chunkSubject(id, n), chunk)
			return ack, bus.ExplainFull(err)
		}); err != nil {
			return fmt.Errorf("storing an archive: %w", err)
		}
	}
	return nil
}

// Get returns the bytes of an archive.
func (s *Archives) Get(ctx context.Context, archive events.Archive) ([]byte, error) {
	if archive.Size < 0 || archive.Size > skill.MaxArchiveSize {
		return nil, ErrDamaged
	}
	data := make([]byte, 0, archive.Size)
	for n := 0; int64(n)*chunkSize < archive.Size; n++ {
		chunk, err := bus.Retry(ctx, func(ctx context.Context) ([]byte, error) {
			return s.chunk(ctx, chunkSubject(archive.ID, n))
		})
		if err != nil {
			return nil, err
		}
		data = append(data, chunk...)
	}
	if int64(len(data)) != archive.Size {
		return nil, ErrDamaged
	}
	return data, nil
}

func (s *Archives) chunk(ctx context.Context, subject string) ([]byte, error) {
	direct, err := s.stream.GetLastMsgForSubject(ctx, subject)
	if err == nil {
		return direct.Data, nil
	} else if !errors.Is(err, jetstream.ErrMsgNotFound) {
		return nil, err
	}
	msg, err := fromLeader(ctx, s.bus, s.stream, server.JSApiMsgGetRequest{LastFor: subject})
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		// NATS says the same of a message whose checksum is wrong.
		return nil, ErrDamaged
	}
	return msg.Data, err
}

type leaderMessage struct {
	Seq  uint64
	Data []byte
}

// fromLeader asks a stream's leader for a message, since the replica that answers a
// direct read may lag. The client library has no call for that on such a stream.
func fromLeader(ctx context.Context, b *bus.Bus, stream jetstream.Stream, which server.JSApiMsgGetRequest) (leaderMessage, error) {
	request, err := json.Marshal(which)
	if err != nil {
		return leaderMessage{}, err
	}
	reply, err := b.Conn.RequestWithContext(ctx, jetstream.DefaultAPIPrefix+"STREAM.MSG.GET."+stream.CachedInfo().Config.Name, request)
	if err != nil {
		return leaderMessage{}, err
	}
	var answer struct {
		Error   *jetstream.APIError
		Message leaderMessage
	}
	if err := json.Unmarshal(reply.Data, &answer); err != nil {
		return leaderMessage{}, err
	}
	if answer.Error != nil {
		return leaderMessage{}, answer.Error
	}
	return answer.Message, nil
}

// Bundle returns a version's files, checked against its digest.
func (s *Archives) Bundle(ctx context.Context, archive events.Archive, digest string) (*skill.Bundle, error) {
	data, err := s.Get(ctx, archive)
	if err != nil {
		return nil, err
	}
	return unpack(data, digest)
}

// Checked is Get, and with a digest it also checks the bytes against that.
func (s *Archives) Checked(ctx context.Context, archive events.Archive, digest string) ([]byte, error) {
	data, err := s.Get(ctx, archive)
	if err == nil && digest != "" {
		_, err = unpack(data, digest)
	}
	return data, err
}

func unpack(data []byte, digest string) (*skill.Bundle, error) {
	bundle, err := skill.Unpack(data)
	if err != nil || bundle.Digest() != digest {
		return nil, ErrDamaged
	}
	return bundle, nil
}

func chunkSubject(id string, n int) string { return archivePrefix + id + "." + strconv.Itoa(n) }
