package store

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/google/uuid"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/services/internal/bus"
)

const (
	// restoringKey, in the stream's metadata, keeps every process from opening it.
	restoringKey  = "skillbus.restoring"
	restoreWindow = 256
	// restoreRetries, 250 ms apart, are for a message that reached no stream.
	restoreRetries = 40
)

// ErrNotEmpty refuses a restore over a log that has events.
var ErrNotEmpty = errors.New("this store already holds a log, and a restore never overwrites one; use an empty --data folder or NATS account")

func isRestoring(info *jetstream.StreamInfo) bool { return info.Config.Metadata[restoringKey] != "" }

// restorer fills an empty log. Until Finish, no process will open that log, and
// another restore may start over.
type restorer struct {
	js     jetstream.JetStream
	config jetstream.StreamConfig
	// acked is the last position on disk, and inFlight the messages after it.
	acked    uint64
	inFlight []jetstream.PubAckFuture
	// revision is that of the last event about the server.
	revision int
}

// beginRestore makes a log whose first message will have the given position.
func beginRestore(ctx context.Context, b *bus.Bus, first uint64) (*restorer, error) {
	config := streamConfig()
	config.FirstSeq, config.Metadata = first, map[string]string{restoringKey: uuid.NewString()}
	stream, err := b.Stream(ctx, config)
	if err != nil {
		return nil, err
	}
	if info := stream.CachedInfo(); info.Config.Metadata[restoringKey] != config.Metadata[restoringKey] {
		if info.State.Msgs > 0 && !isRestoring(info) {
			return nil, ErrNotEmpty
		}
		if err := b.JetStream.DeleteStream(ctx, events.Stream); err != nil {
			return nil, err
		}
		if stream, err = b.Stream(ctx, config); err != nil {
			return nil, err
		}
	}
	if err := b.JetStream.DeleteStream(ctx, WatermarkStream); err != nil && !errors.Is(err, jetstream.ErrStreamNotFound) {
		return nil, err
	}
	return &restorer{js: b.JetStream, config: stream.CachedInfo().Config, acked: first - 1}, nil
}

// add appends a message as it was, at the next position.
func (r *restorer) add(ctx context.Context, m Message) error {
	if m.about() == events.Server {
		if e, err := m.Decode(); err == nil {
			r.revision = e.Revision
		}
	}
	ack, err := r.js.PublishMsgAsync(m.outgoing(), jetstream.WithExpectStream(events.Stream), jetstream.WithRetryAttempts(restoreRetries))
	if err != nil {
		return err
	}
	r.inFlight = append(r.inFlight, ack)
	// A node may not yet know of a new stream's leader. The first message goes alone,
	// or those after it would overtake its retry.
	if r.acked < r.config.FirstSeq {
		return r.awaitAcks(ctx, 0)
	}
	return r.awaitAcks(ctx, restoreWindow)
}

// awaitAcks waits until no more than limit messages are in flight.
func (r *restorer) awaitAcks(ctx context.Context, limit int) error {
	for ; len(r.inFlight) > limit; r.inFlight = r.inFlight[1:] {
		select {
		case ack := <-r.inFlight[0].Ok():
			r.acked++
			if ack.Sequence != r.acked {
				return errors.New("a message was dropped, or something else is writing to the log; stop every skillbus that uses this store")
			}
		case err := <-r.inFlight[0].Err():
			return bus.ExplainFull(err)
		case <-time.After(30 * time.Second):
			return fmt.Errorf("NATS did not acknowledge position %d", r.acked+1)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// finish appends LogRestored, and only then lets processes open the log.
func (r *restorer) finish(ctx context.Context, backupTime time.Time) error {
	restored := &events.LogRestored{BackupTime: backupTime, First: r.config.FirstSeq}
	body, err := json.Marshal(events.New(uuid.NewString(), events.Server, r.revision+1, time.Now(), restored))
	if err != nil {
		return err
	}
	if err := r.add(ctx, Message{Subject: events.Subject(events.Server, restored.Name()), Body: body}); err != nil {
		return err
	}
	if err := r.awaitAcks(ctx, 0); err != nil {
		return err
	}
	delete(r.config.Metadata, restoringKey)
	_, err = bus.Retry(ctx, func(ctx context.Context) (jetstream.Stream, error) { return r.js.UpdateStream(ctx, r.config) })
	return err
}

const parallelRestores = 16

// Restore fills an empty store from a backup that CheckBackup has described.
//
// The gaps that trimming left are closed up towards the end. Recent events
// thus keep their positions and none gets a lower one, so a client that carries
// on from a position within the backup misses nothing.
func Restore(ctx context.Context, b *bus.Bus, from io.Reader, checked BackupContents) error {
	log, err := beginRestore(ctx, b, checked.Position-uint64(checked.Events)+1)
	if err != nil {
		return err
	}
	archives, err := OpenArchives(ctx, b)
	if err != nil {
		return err
	}
	puts, putting := errgroup.WithContext(ctx)
	puts.SetLimit(parallelRestores)
	_, err = readBackup(from, func(l backupLine) error {
		if m := l.Message; m != nil {
			return log.add(putting, Message{Subject: m.Subject, Headers: m.Headers, Body: append(m.Bytes, m.Event...)})
		}
		if a := l.Archive; a != nil {
			release, err := archives.Reserve(putting, int64(len(a.Bytes)))
			if err != nil {
				return err
			}
			puts.Go(func() error {
				defer release()
				return archives.restore(putting, a.ID, a.Bytes)
			})
		}
		return nil
	})
	// A put that fails also ends the reading, and is the better explanation.
	if err := cmp.Or(puts.Wait(), err); err != nil {
		return err
	}
	return log.finish(ctx, checked.Time)
}
