package store

import (
	"testing"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/services/internal/bus"
)

func openLogs(t *testing.T, n int) (logs []*Log) {
	t.Helper()
	b, err := bus.Embed(t.TempDir(), "127.0.0.1:0", bus.TLS{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(b.Close)
	for range n {
		log, err := OpenLog(t.Context(), b)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(log.Close)
		logs = append(logs, log)
	}
	return logs
}

func TestTheMarkNeverMovesBackwards(t *testing.T) {
	logs := openLogs(t, 2)
	for _, step := range []struct{ process, position, want uint64 }{{0, 9, 9}, {1, 5, 9}, {1, 12, 12}, {0, 10, 12}, {0, 13, 13}} {
		m := logs[step.process].watermark
		m.appended(t.Context(), step.position, &events.SkillRevoked{})
		got, err := m.read(t.Context())
		if err != nil || got.position != step.want {
			t.Fatalf("after %+v the mark is %d, %v", step, got.position, err)
		}
	}
}
