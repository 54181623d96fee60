package app

import (
	"context"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/bus/worker"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
)

// Destinations says how each of the notifier's destinations is faring, in order
// of name. It asks NATS and no notifier, so it answers however many are running.
func (c Caller) Destinations(ctx context.Context) ([]api.Destination, error) {
	if err := c.Authorize(lifecycle.Inspect, lifecycle.Target{}); err != nil {
		return nil, err
	}
	return worker.Destinations(ctx, c.gate.Bus)
}
