//go:build !linux && !darwin && !freebsd && !windows

package meter

import "time"

var started = time.Now()

// threadTime falls back on the time that has passed.
func threadTime() time.Duration { return time.Since(started) }
