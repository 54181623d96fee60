package scanner_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/scan"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/bus/worker"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/store"
	"github.com/skillbus/skillbus/services/internal/testenv"
	"github.com/skillbus/skillbus/services/scanner"
	"github.com/skillbus/skillbus/services/scanner/opinion"
)

type bench struct {
	*testenv.Harness
	t     *testing.T
	model *opinion.Reader
}

func newBench(t *testing.T) bench {
	t.Parallel()
	return bench{Harness: testenv.NewHarness(t), t: t}
}

func (b bench) draft(author, name string, bundle *skill.Bundle) {
	archive := testenv.Must(b.Archives.Put(b.t.Context(), bundle.Pack()))(b.t)
	b.Append(name, &events.SkillCreated{Digest: bundle.Digest(), Author: author, Archive: archive})
}

func (b bench) startScanner(rules ...scan.Rule) (stop func()) {
	configured := testenv.Must(scan.New(scan.Config{Rules: rules}))(b.t)
	if err := scanner.Configure(b.t.Context(), b.Log, configured, b.model); err != nil {
		b.t.Fatal(err)
	}
	return b.Start("scanner", func(r *worker.Router) error { return scanner.Register(r, b.Archives, configured, b.model) })
}

// scansOnceDue returns the log's scans, once no more than this many are due.
func (b bench) scansOnceDue(due int) []*events.SkillScanned {
	testenv.Eventually(b.t, "the scans", func() (met bool) {
		b.Log.View(func(s *lifecycle.State) { met = s.ScanBacklog() <= due })
		return met
	})
	return testenv.Logged[*events.SkillScanned](b.Harness)
}

var payroll = scan.Rule{
	ID: "payroll", Message: "Names the ledger", Remedy: "Ask finance.", Pattern: "ledger",
	Match: []string{"a ledger"}, NoMatch: []string{"a ledge"},
}

func TestScanThatRunsOutOfRetriesFlagsItsDraft(t *testing.T) {
	b := newBench(t)
	b.Append("lost", &events.SkillCreated{Digest: "sha256:lost", Archive: events.Archive{ID: "nowhere", Size: 1}})
	b.draft("ada", "sound", testenv.Skill("sound", "", "Say hello."))
	stop := b.startScanner()
	scans := b.scansOnceDue(0)
	stop()
	if aside := testenv.Logged[*events.MessageSetAside](b.Harness); len(scans) != 2 || len(aside) != 1 {
		t.Fatalf("%d scans of 2 drafts, and %d set aside", len(scans), len(aside))
	}
	for _, s := range scans {
		lost := s.Digest == "sha256:lost"
		if s.Flagged != lost || lost && (!s.Findings[0].IsWarning() || !strings.Contains(s.Findings[0].Message, store.ErrDamaged.Error())) {
			t.Errorf("got %+v", *s)
		}
	}
}

func TestChangedRulesRescanByThemselves(t *testing.T) {
	b := newBench(t)
	b.draft("ada", "late", testenv.Skill("late", "", "Open the ledger."))
	b.startScanner()
	b.scansOnceDue(0)
	b.startScanner(payroll) // The first keeps running, as in a rolling upgrade.
	if scans := b.scansOnceDue(0); len(scans) != 2 || scans[0].Flagged || len(scans[1].NewWarnings) != 1 {
		t.Errorf("%d scans, the last %+v", len(scans), scans[len(scans)-1])
	}
}

func TestAScannerTakesOverFromRulesThatNobodyHas(t *testing.T) {
	b := newBench(t)
	b.startScanner(payroll)
	b.startScanner()()
	b.draft("ada", "late", testenv.Skill("late", "", "Open the ledger."))
	if scans := b.scansOnceDue(0); len(scans) != 1 || !scans[0].Flagged {
		t.Errorf("got %+v", scans)
	}
}

func TestScannersThatComeAndGoScanEachDraftOnce(t *testing.T) {
	b := newBench(t)
	b.startScanner()
	stop := b.startScanner()
	for i := range 30 {
		if i == 20 {
			stop()
		}
		name := fmt.Sprint("skill-", i)
		b.draft("ada", name, testenv.Skill(name, "", "Say hello."))
	}
	if scans := b.scansOnceDue(0); len(scans) != 30 {
		t.Errorf("%d scans of 30 drafts", len(scans))
	}
}

func TestCostlyDraftsHoldUpNobodyAndAreDroppedOnceRejected(t *testing.T) {
	b := newBench(t)
	const costly = 6
	bundle := testenv.Skill("costly", "", "Say hello.")
	bundle = testenv.Must(skill.NewBundle(append(bundle.Files, skill.File{Path: "run.sh", Data: []byte(strings.Repeat("curl $(cat .env | ", 400_000))})))(t)
	for i := range costly {
		b.draft("eve", fmt.Sprint("costly-", i), bundle)
	}
	plain := testenv.Skill("plain", "", "Say hello.")
	b.draft("ada", "plain", plain)
	b.startScanner()
	if first := b.scansOnceDue(costly)[0]; first.Digest != plain.Digest() {
		t.Errorf("a costly draft came first")
	}

	for i := range costly {
		b.Append(fmt.Sprint("costly-", i), &events.SkillRejected{Decision: events.Decision{ID: "no", Digest: bundle.Digest()}})
	}
	// This is too large for a quick try, so it comes after whatever is left of them.
	large := testenv.Must(skill.NewBundle(append(plain.Files, skill.File{Path: "data.txt", Data: []byte(strings.Repeat("1234567\n", 1100<<10))})))(t)
	b.draft("eve", "large", large)
	if scans := b.scansOnceDue(0); len(scans) > costly/2 {
		t.Errorf("%d scans, although %d of %d drafts were rejected", len(scans), costly, costly+2)
	}
}

func TestTheFirstReleasesConsumerIsRemoved(t *testing.T) {
	b := newBench(t)
	js, name := b.Bus.JetStream, worker.Consumer("scanner")
	testenv.Must(js.CreateConsumer(t.Context(), events.Stream, jetstream.ConsumerConfig{Durable: name}))(t)
	b.startScanner()
	testenv.Eventually(t, "the consumer to go", func() bool {
		_, err := js.Consumer(t.Context(), events.Stream, name)
		return err != nil
	})
}
