package store

import "testing"

func TestAReplayFillsOnlyTheHeapThatItsStateWillNeed(t *testing.T) {
	for _, c := range []struct {
		name         string
		events, live uint64
		want         int
	}{
		{"before the first collection", 300_000, 0, 200},
		{"half way", 300_000, 195e6, 100},
		{"near the end", 300_000, 350e6, largeLogGCPercent},
		{"a state beyond the guess", 100_000, 350e6, largeLogGCPercent},
		{"a large state, and then millions of runs", 5_000_000, 350e6, largeLogGCPercent},
	} {
		if got := replayGCPercent(c.events, c.live); got != c.want {
			t.Errorf("%s: the heap may grow by %d%%, want %d%%", c.name, got, c.want)
		}
	}
}
