//go:build linux || darwin || freebsd || windows

package meter

import (
	"context"
	"testing"
	"time"
)

func stopOf(work func()) (stop any) {
	defer func() { stop = recover() }()
	work()
	return nil
}

func TestOnlyProcessorTimeCounts(t *testing.T) {
	m := Start(t.Context(), 100*time.Millisecond, 0)
	defer m.Close()
	if stop := stopOf(func() {
		for range 10 {
			time.Sleep(2 * interval) // as when other work has the cores
			m.Check()
		}
	}); stop != nil {
		t.Fatalf("a scan that only waited was stopped: %v", stop)
	}
	if stop := stopOf(func() {
		for {
			m.Check()
		}
	}); stop != OutOfTime {
		t.Errorf("a busy scan ended with %v", stop)
	}
}

func TestOneScanAtATimeIsLarge(t *testing.T) {
	first := Start(t.Context(), time.Minute, 2*Small)
	first.Hold(Small + 1)
	ctx, cancel := context.WithTimeout(t.Context(), interval)
	defer cancel()
	second := Start(ctx, time.Minute, 2*Small)
	defer second.Close()
	if stop := stopOf(func() { second.Hold(Small + 1) }); stop != Canceled {
		t.Errorf("a second large scan did not wait: %v", stop)
	}
	first.Close()
	third := Start(t.Context(), time.Minute, 2*Small)
	defer third.Close()
	third.Hold(Small + 1)
}
