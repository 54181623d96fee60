package store

import (
	"context"
	"fmt"
	"math"
	"sync"
	"time"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/bus"
)

const (
	// An eighth of the store, up to maxReserve, is kept for the log.
	reserveShare = 8
	maxReserve   = 256 << 20
	// usageTTL is how long NATS's figures are trusted while there is room.
	usageTTL = time.Second
)

// quota refuses archives while the log still has space for decisions.
type quota struct {
	mu     sync.Mutex
	copies int
	// limits are as of asked, with the puts since then added.
	limits    []bus.StorageLimit
	fetchedAt time.Time
	// writing is the size of the puts in progress.
	writing int64
}

// reserve claims room for size bytes, until release is called after writing them.
func (q *quota) reserve(ctx context.Context, b *bus.Bus, size int64) (release func(), err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if time.Since(q.fetchedAt) > usageTTL || q.check(b, size) != nil {
		if q.limits, err = b.StorageLimits(ctx, q.copies); err != nil {
			return nil, fmt.Errorf("asking NATS how much room is left: %w", err)
		}
		q.fetchedAt = time.Now()
		if err := q.check(b, size); err != nil {
			return nil, err
		}
	}
	q.writing += size
	return func() {
		q.mu.Lock()
		defer q.mu.Unlock()
		q.writing -= size
		for i := range q.limits {
			q.limits[i].Used += size
		}
	}, nil
}

func (q *quota) check(b *bus.Bus, size int64) error {
	size += q.writing
	if free, total := diskSpace(b); !fits(size, free, total) {
		return refuseFull("the server's disk", free, "free some space")
	}
	for _, a := range q.limits {
		if free := a.Limit - a.Used; !fits(size, free, a.Limit) {
			return refuseFull("the server's storage", free, "raise "+a.Setting)
		}
	}
	return nil
}

func fits(size, free, total int64) bool { return free-size >= min(total/reserveShare, maxReserve) }

func refuseFull(what string, free int64, remedy string) error {
	return api.Refuse(api.Unavailable,
		"%s is nearly full, and the last %.1f MiB are kept for decisions; drafts and the output of runs are refused until you %s",
		what, float64(max(free, 0))/(1<<20), remedy)
}

// diskSpace returns the bytes that this user may still write to the disk of an
// embedded server, and that disk's size. An unknown disk counts as unlimited.
func diskSpace(b *bus.Bus) (free, total int64) {
	if b.DataDir != "" {
		if free, total, err := statDisk(b.DataDir); err == nil && total > 0 {
			return free, total
		}
	}
	return math.MaxInt64, math.MaxInt64
}
