package server

import (
	"context"

	"github.com/skillbus/skillbus/services/internal/store"
)

// startUpkeep keeps the store from filling its disk. The author, which adds
// most to the store, also clears it.
func (s *server) startUpkeep() {
	if s.NATS.Embedded() {
		s.gate.Log.WatchDisk(string(s.data))
		s.gate.Archives.WatchDisk(string(s.data))
	}
	if s.runs("author") {
		s.workers.Go(func(ctx context.Context) error {
			store.RunUpkeep(ctx, s.gate.Log, s.gate.Archives)
			return nil
		})
	}
}
