package scan

import (
	"context"
	"fmt"
	"time"

	"github.com/skillbus/skillbus/pkg/scan/internal/meter"
)

// Limits bound one scan. A scan that passes one stops there, and flags its skill.
type Limits struct {
	// Time is processor time, so a busy machine flags nothing.
	Time time.Duration
	// Memory is in bytes. It covers what archives unpack to, decoded text and the
	// analysis, and not the skill's own files. Of the scans in one process that
	// need more than QuickLimits give, one runs at a time.
	Memory int
}

// DefaultLimits leave room for any ordinary skill of the largest size.
func DefaultLimits() Limits { return Limits{Time: 15 * time.Second, Memory: 96 << 20} }

// QuickLimits are enough for nearly every skill, and suit a first try.
func QuickLimits() Limits { return Limits{Time: 200 * time.Millisecond, Memory: meter.Small} }

// MaxFindings is how many findings end a scan.
const MaxFindings = 10_000

const tooManyFindings meter.Stop = "it has too many findings"

// About how many bytes each of these takes, with the slack of a growing slice.
const (
	hitSize  = 1024
	markSize = 256
	spanSize = 64
	wordSize = 128
	// unmaskFactor is the bytes that unmasking takes for each byte of text.
	unmaskFactor = 32
)

func (l Limits) start(ctx context.Context) *meter.Meter { return meter.Start(ctx, l.Time, l.Memory) }

// checkLimits is called between steps that each add few findings.
func (in *inspection) checkLimits() {
	in.meter.Check()
	if len(in.observations) >= MaxFindings {
		panic(tooManyFindings)
	}
}

// survive, deferred, makes a limit, or a fault in the scanner, flag the one
// skill that set it off.
func (in *inspection) survive(file string) {
	switch fault := recover().(type) {
	case nil:
	case meter.Stop:
		if !in.stopped {
			in.stopped = true
			in.unreadable(file, fmt.Errorf("%s, so the scan stopped here and the rest of the skill is unchecked", fault))
		}
	default:
		in.unreadable(file, fmt.Errorf("the scanner failed on it (%v)", fault))
	}
}
