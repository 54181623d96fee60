package bus

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/skillbus/skillbus/pkg/api"
)

const (
	fullReplicas = 3
	// thirdNodeTimeout is how long a cluster of unknown size has to show a third node.
	thirdNodeTimeout = 5 * time.Second
)

// Stream opens a stream, and creates it if this is the first process to ask. It
// has a replica on each node, up to three, and gains them as the cluster grows.
func (b *Bus) Stream(ctx context.Context, config jetstream.StreamConfig) (jetstream.Stream, error) {
	config.Replicas = fullReplicas
	if b.nodes > 0 {
		config.Replicas = min(b.nodes, fullReplicas)
	}
	for start, logged := time.Now(), false; ; time.Sleep(250 * time.Millisecond) {
		stream, err := Retry(ctx, func(ctx context.Context) (jetstream.Stream, error) {
			stream, err := b.JetStream.Stream(ctx, config.Name)
			if errors.Is(err, jetstream.ErrStreamNotFound) {
				stream, err = b.JetStream.CreateStream(ctx, config)
			}
			if errors.Is(err, jetstream.ErrStreamNameAlreadyInUse) {
				return nil, fmt.Errorf("another process is creating the stream: %w", ErrTryAgain)
			}
			return stream, err
		})
		switch {
		case err == nil:
			b.addReplicas(ctx, stream.CachedInfo().Config)
			return stream, nil
		case HasCode(err, server.JSStreamReplicasNotSupportedErr):
			config.Replicas = 1 // A lone server with a cluster's name.
		case api.CodeOf(err) == api.Unavailable && b.Clustered() && ctx.Err() == nil && time.Since(start) < ClusterStartTimeout:
			slog.Info("waiting for the NATS nodes to elect a leader", "stream", config.Name)
		case !HasCode(err, server.JSClusterNoPeersErrF) || time.Since(start) > ClusterStartTimeout:
			return nil, err
		case b.nodes == 0 && time.Since(start) > thirdNodeTimeout:
			config.Replicas = 2
		case !logged:
			logged = true
			slog.Info("waiting for more NATS nodes", "stream", config.Name, "replicas", config.Replicas, "error", err)
		}
	}
}

func (b *Bus) addReplicas(ctx context.Context, config jetstream.StreamConfig) {
	had := config.Replicas
	if !b.Clustered() || had >= fullReplicas {
		return
	}
	config.Replicas = fullReplicas
	if _, err := b.JetStream.UpdateStream(ctx, config); err != nil {
		slog.Warn("a stream will stop if it loses a node; add nodes up to three, and restart a worker", "stream", config.Name, "replicas", had)
	}
}

// HasCode reports whether err is a JetStream error with one of the codes.
func HasCode(err error, codes ...server.ErrorIdentifier) bool {
	apiErr, ok := errors.AsType[*jetstream.APIError](err)
	return ok && slices.Contains(codes, server.ErrorIdentifier(apiErr.ErrorCode))
}
