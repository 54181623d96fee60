package store

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/bus"
)

// Get returns the bytes of an archive.
func (s *Archives) Get(ctx context.Context, archive events.Archive) ([]byte, error) {
	if archive.Size < 0 || archive.Size > skill.MaxArchiveSize {
		return nil, ErrDamaged
	}
	data := make([]byte, archive.Size)
	if _, err := io.ReadFull(s.read(ctx, archive), data); err != nil {
		return nil, err
	}
	return data, nil
}

// Check reads an archive through, and compares it with its digest unless that is "".
func (s *Archives) Check(ctx context.Context, archive events.Archive, digest string) error {
	_, err := s.Open(ctx, archive, digest)
	return err
}

// Open is Check, and then gives the archive's bytes with one chunk in memory. It reads
// a long archive twice, so that none of a damaged one is passed on.
func (s *Archives) Open(ctx context.Context, archive events.Archive, digest string) (io.Reader, error) {
	r, found := s.read(ctx, archive), ""
	if digest != "" {
		found, _ = skill.PackedDigest(r) // A failure to read comes again below.
	}
	if _, err := io.Copy(io.Discard, r); err != nil {
		return nil, err
	}
	if found != digest {
		return nil, ErrDamaged
	}
	if r.next == 1 {
		return bytes.NewReader(r.chunk), nil
	}
	return s.read(ctx, archive), nil
}

func (s *Archives) read(ctx context.Context, archive events.Archive) *chunkReader {
	return &chunkReader{ctx: ctx, archives: s, archive: archive}
}

// chunkReader reads an archive. Its error is ErrDamaged if a chunk is missing, or has
// the wrong size.
type chunkReader struct {
	ctx      context.Context
	archives *Archives
	archive  events.Archive
	// unsized says that archive.Size is only an upper bound.
	unsized bool

	next          int
	chunk, unread []byte
	err           error
}

func (r *chunkReader) Read(p []byte) (int, error) {
	if len(r.unread) == 0 && r.err == nil {
		r.err = r.fetch()
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, r.err
}

func (r *chunkReader) fetch() error {
	left := r.archive.Size - int64(r.next)*chunkSize
	if left <= 0 {
		return io.EOF
	}
	chunk, err := bus.Retry(r.ctx, func(ctx context.Context) ([]byte, error) {
		return r.archives.chunk(ctx, chunkSubject(r.archive.ID, r.next))
	})
	if err != nil {
		return err
	}
	if !r.unsized && int64(len(chunk)) != min(left, chunkSize) {
		return ErrDamaged
	}
	r.chunk, r.unread, r.next = chunk, chunk, r.next+1
	return nil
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
