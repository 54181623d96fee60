package scanner_test

import (
	"strings"
	"testing"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/scan"
	"github.com/skillbus/skillbus/services/internal/bus/worker"
	"github.com/skillbus/skillbus/services/internal/store"
	"github.com/skillbus/skillbus/services/internal/testenv"
	"github.com/skillbus/skillbus/services/scanner"
)

// scanTwoDrafts has a scanner handle a sound draft, and one with no archive.
func scanTwoDrafts(t *testing.T) (b *testenv.Harness, stop func()) {
	b = testenv.NewHarness(t)
	sound := testenv.Skill("sound", "", "Say hello.")
	b.Append("lost", &events.SkillCreated{Digest: "sha256:lost", Archive: events.Archive{ID: "nowhere", Size: 1}})
	b.Append("sound", &events.SkillCreated{Digest: sound.Digest(), Archive: testenv.Must(b.Archives.Put(t.Context(), sound.Pack()))})
	return b, scanAll(b)
}

func scanAll(b *testenv.Harness) (stop func()) {
	stop = b.Start("scanner", func(r *worker.Router) error {
		return scanner.Register(r, b.Archives, testenv.Must(scan.New(scan.Config{})))
	})
	b.Settle()
	return stop
}

func TestScanThatRunsOutOfRetriesFlagsItsDraft(t *testing.T) {
	t.Parallel()
	b, _ := scanTwoDrafts(t)
	scans := testenv.Logged[*events.SkillScanned](b)
	if len(scans) != 2 {
		t.Fatalf("%d scans of 2 drafts", len(scans))
	}
	for _, s := range scans {
		lost := s.Digest == "sha256:lost"
		if s.Flagged != lost || lost && (!s.Findings[0].IsWarning() || !strings.Contains(s.Findings[0].Message, store.ErrDamaged.Error())) {
			t.Errorf("got %+v", *s)
		}
	}
}

func TestRedeliveryAppendsNothing(t *testing.T) {
	t.Parallel()
	b, stop := scanTwoDrafts(t)
	stop()
	before := len(testenv.Logged[events.Data](b))
	if err := b.Bus.JetStream.DeleteConsumer(t.Context(), events.Stream, worker.Consumer("scanner")); err != nil {
		t.Fatal(err)
	}
	scanAll(b)
	if after := len(testenv.Logged[events.Data](b)); after != before {
		t.Errorf("the log grew from %d events to %d", before, after)
	}
}
