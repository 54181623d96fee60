package store

import (
	"math"
	"sync/atomic"
)

// diskGauge reads the disk that holds a folder. Until it is given one, it reports a
// disk without end.
type diskGauge struct{ dir atomic.Pointer[string] }

// Watch names the folder.
func (g *diskGauge) Watch(dir string) { g.dir.Store(&dir) }

// Space returns the bytes that this user may still write, and the disk's size.
// A file system that does not say counts as without end.
func (g *diskGauge) Space() (free, total int64) {
	if dir := g.dir.Load(); dir != nil {
		if free, total, err := space(*dir); err == nil && total > 0 {
			return free, total
		}
	}
	return math.MaxInt64, math.MaxInt64
}
