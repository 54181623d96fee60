package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/bus"
)

const (
	// replicaTimeout is a few of NATS's heartbeats.
	replicaTimeout      = 4 * time.Second
	replicaPollInterval = 100 * time.Millisecond
)

// secureDelete has NATS rewrite the block of each message without it, which costs a
// write of up to 8 MiB. A plain delete or a purge leaves the bytes where they are.
func secureDelete(ctx context.Context, b *bus.Bus, stream jetstream.Stream, sequences []uint64) error {
	for _, sequence := range sequences {
		if _, err := bus.RetryStream(ctx, b, func(ctx context.Context) (struct{}, error) {
			err := stream.SecureDeleteMsg(ctx, sequence)
			if !errors.Is(err, jetstream.ErrMsgDeleteUnsuccessful) {
				return struct{}{}, err
			}
			// The client library drops the cause, which may be that another process came first.
			_, lookup := fromLeader(ctx, b, stream, server.JSApiMsgGetRequest{Seq: sequence})
			if errors.Is(lookup, jetstream.ErrMsgNotFound) {
				return struct{}{}, nil
			}
			return struct{}{}, errors.Join(err, lookup)
		}); err != nil {
			return fmt.Errorf("deleting message %d of %s: %w", sequence, stream.CachedInfo().Config.Name, err)
		}
	}
	return nil
}

// awaitReplicas refuses unless every replica of a stream is up to date and has answered
// since the call. One that misses a secure delete may catch up from a snapshot, which
// deletes plainly, and nothing could then reach the bytes on its disk.
func awaitReplicas(ctx context.Context, b *bus.Bus, name string) error {
	for began := time.Now(); ; {
		waited := time.Since(began)
		stream, err := bus.RetryStream(ctx, b, func(ctx context.Context) (jetstream.Stream, error) { return b.JetStream.Stream(ctx, name) })
		if err != nil {
			return err
		}
		info := stream.CachedInfo()
		if info.Config.Replicas <= 1 {
			return nil
		}
		absent := absentReplicas(info, waited)
		if len(absent) == 0 && isCurrentLeader(info) {
			return nil
		}
		if waited > replicaTimeout || !bus.Sleep(ctx, replicaPollInterval) {
			return api.Refuse(api.Unavailable, "the deletion waits for every NATS node; bring back %s, or remove it from the cluster",
				cmp.Or(strings.Join(absent, " and "), "any that is down"))
		}
	}
}

func absentReplicas(info *jetstream.StreamInfo, heardWithin time.Duration) (names []string) {
	if info.Cluster == nil {
		return nil
	}
	for _, replica := range info.Cluster.Replicas {
		if replica.Offline || !replica.Current || replica.Active <= 0 || replica.Active > heardWithin {
			names = append(names, replica.Name)
		}
	}
	return names
}
