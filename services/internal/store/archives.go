package store

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"strconv"
	"sync"

	"github.com/google/uuid"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/semaphore"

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
	// memory counts the bytes that Reserve has given out.
	memory *semaphore.Weighted
	// shared maps the digest of each large version in memory to its weakBundle, and
	// unpacking lets one reader of a digest at a time look there.
	shared    sync.Map
	unpacking keyedMutex
}

// OpenArchives opens the archives' stream, and creates it if need be.
func OpenArchives(ctx context.Context, b *bus.Bus) (*Archives, error) {
	stream, err := b.Stream(ctx, jetstream.StreamConfig{
		Name: ArchivesStream, Subjects: []string{archivePrefix + ">"}, Storage: jetstream.FileStorage, AllowDirect: true,
	})
	if err != nil {
		return nil, fmt.Errorf("opening the archives: %w", err)
	}
	return &Archives{
		bus: b, stream: stream, quota: quota{copies: stream.CachedInfo().Config.Replicas}, memory: semaphore.NewWeighted(maxReserved),
	}, nil
}

// Put stores data, and returns once it is on disk.
func (s *Archives) Put(ctx context.Context, data []byte) (events.Archive, error) {
	return s.put(ctx, int64(len(data)), writeBytes(data))
}

// PutBundle is Put for a version's files.
func (s *Archives) PutBundle(ctx context.Context, bundle *skill.Bundle) (events.Archive, error) {
	return s.put(ctx, bundle.PackedSize(), bundle.PackTo)
}

// content writes an archive's bytes.
type content func(io.Writer) error

func writeBytes(data []byte) content {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}

// put stores a new archive of at most limit bytes. If it fails after it has begun
// to write, it still gives the ID.
func (s *Archives) put(ctx context.Context, limit int64, c content) (events.Archive, error) {
	// A version 7 UUID holds its time, which tells Sweep an archive's age.
	id, err := uuid.NewV7()
	if err != nil {
		return events.Archive{}, err
	}
	release, err := s.quota.reserve(ctx, s.bus, limit)
	if err != nil {
		return events.Archive{}, err
	}
	defer release()
	return s.write(ctx, id.String(), limit, c)
}

// Repair stores a version's files again if the stored copy is damaged. Readers take
// the newest message of each chunk, so none is disturbed.
func (s *Archives) Repair(ctx context.Context, archive events.Archive, digest string, bundle *skill.Bundle) (repaired bool, err error) {
	if err := s.Check(ctx, archive, digest); !errors.Is(err, ErrDamaged) {
		return false, err
	}
	release, err := s.quota.reserve(ctx, s.bus, archive.Size)
	if err != nil {
		return false, err
	}
	defer release()
	_, err = s.write(ctx, archive.ID, archive.Size, bundle.PackTo)
	return true, err
}

// restore is Put for an archive from a backup, which keeps its ID.
func (s *Archives) restore(ctx context.Context, id string, data []byte) error {
	if uuid.Validate(id) != nil {
		return fmt.Errorf("%.80q is not an archive's ID", id)
	}
	_, err := s.write(ctx, id, int64(len(data)), writeBytes(data))
	return err
}

func (s *Archives) write(ctx context.Context, id string, sizeHint int64, c content) (events.Archive, error) {
	w := &chunkWriter{ctx: ctx, bus: s.bus, written: events.Archive{ID: id}, chunk: make([]byte, 0, min(sizeHint, chunkSize))}
	err := c(w)
	if err == nil {
		err = w.flush()
	}
	return w.written, err
}

// chunkWriter stores an archive with one chunk in memory.
type chunkWriter struct {
	ctx     context.Context
	bus     *bus.Bus
	written events.Archive
	chunk   []byte
}

func (w *chunkWriter) Write(p []byte) (n int, err error) {
	for n < len(p) && err == nil {
		taken := min(len(p)-n, chunkSize-len(w.chunk))
		w.chunk, n = append(w.chunk, p[n:n+taken]...), n+taken
		if len(w.chunk) == chunkSize {
			err = w.flush()
		}
	}
	return n, err
}

func (w *chunkWriter) flush() error {
	if len(w.chunk) == 0 {
		return nil
	}
	if _, err := bus.Retry(w.ctx, func(ctx context.Context) (*jetstream.PubAck, error) {
		ack, err := w.bus.JetStream.Publish(ctx, chunkSubject(w.written.ID, int(w.written.Size/chunkSize)), w.chunk)
		return ack, bus.ExplainFull(err)
	}); err != nil {
		return fmt.Errorf("storing an archive: %w", err)
	}
	w.written.Size += int64(len(w.chunk))
	w.chunk = w.chunk[:0]
	return nil
}

func chunkSubject(id string, n int) string { return archivePrefix + id + "." + strconv.Itoa(n) }

// Stage stores an upload of at most limit bytes, which is too large for a command, until
// its sender deletes it. It is encrypted, with a key that only the command carries, so that
// a draft which is refused or later erased leaves nothing readable on disk. After a
// failure too there is something to delete, if the result has an ID.
func (s *Archives) Stage(ctx context.Context, upload io.Reader, limit int64) (staged bus.Staged, err error) {
	staged.Key = make([]byte, 32)
	_, _ = rand.Read(staged.Key) // It never fails.
	stream, err := keyStream(staged.Key)
	if err != nil {
		return staged, err
	}
	staged.Archive, err = s.put(ctx, limit, func(w io.Writer) error {
		_, err := io.Copy(w, cipher.StreamReader{S: stream, R: upload})
		return err
	})
	return staged, err
}

// Unstage returns the upload that Stage stored.
func (s *Archives) Unstage(ctx context.Context, staged bus.Staged) ([]byte, error) {
	stream, err := keyStream(staged.Key)
	if err != nil {
		return nil, err
	}
	data, err := s.Get(ctx, staged.Archive)
	stream.XORKeyStream(data, data)
	return data, err
}

// keyStream encrypts or decrypts. A key is used once, so the IV can be zero.
func keyStream(key []byte) (cipher.Stream, error) {
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return cipher.NewCTR(block, make([]byte, aes.BlockSize)), nil
}
