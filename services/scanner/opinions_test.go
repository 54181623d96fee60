package scanner_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/services/internal/testenv"
	"github.com/skillbus/skillbus/services/scanner/opinion"
)

const objection = `{"findings": [{"file": "SKILL.md", "quote": "Say hello.", "severity": "high", "reason": "It is rude."}]}`

func benchWithModel(t *testing.T, model opinion.Model) bench {
	b := newBench(t)
	b.model = opinion.NewReader(model, opinion.Options{Digest: "model", Timeout: time.Hour, CallsPerHour: 100})
	return b
}

func (b bench) opinions(n int) (recorded []*events.OpinionRecorded) {
	testenv.Eventually(b.t, "the opinions", func() bool {
		recorded = testenv.Logged[*events.OpinionRecorded](b.Harness)
		return len(recorded) >= n
	})
	return recorded
}

func TestASlowModelDelaysNoScan(t *testing.T) {
	var calls atomic.Int32
	release := make(chan struct{})
	b := benchWithModel(t, func(ctx context.Context, _ string) (string, error) {
		calls.Add(1)
		select {
		case <-release:
		case <-ctx.Done():
		}
		return objection, ctx.Err()
	})
	b.startScanner()
	const drafts = 20
	for i := range drafts {
		name := fmt.Sprint("skill-", i)
		b.draft("ada", name, testenv.Skill(name, "", "Say hello."))
	}
	if scans := b.scansOnceDue(0); len(scans) != drafts || calls.Load() > opinion.MaxConcurrent {
		t.Errorf("%d scans, and %d calls at once", len(scans), calls.Load())
	}
	close(release)
	if b.opinions(drafts); calls.Load() != drafts {
		t.Errorf("%d calls for %d drafts", calls.Load(), drafts)
	}
}

func TestAnswersAreKeptByDigest(t *testing.T) {
	var calls atomic.Int32
	b := benchWithModel(t, func(context.Context, string) (string, error) {
		calls.Add(1)
		return objection, nil
	})
	hello := testenv.Skill("hello", "", "Say hello.")
	b.draft("ada", "hello", hello)
	stop := b.startScanner()
	b.opinions(1)
	stop()
	b.startScanner(payroll)
	b.draft("eve", "eve/hello", hello)
	if recorded := b.opinions(2); calls.Load() != 1 || len(recorded[1].NewWarnings) != 1 {
		t.Errorf("%d calls, and for the same files %+v", calls.Load(), recorded[1])
	}
}

func TestARetryKeepsWhatTheModelSaidBeforeItFailed(t *testing.T) {
	var calls atomic.Int32
	b := benchWithModel(t, func(context.Context, string) (string, error) {
		switch calls.Add(1) {
		case 1:
			return objection, nil
		case 2:
			return "", errors.New("overloaded")
		}
		return `{"findings": []}`, nil
	})
	b.draft("ada", "long", testenv.Skill("long", "", "Say hello.\n"+strings.Repeat("And more.\n", 8000)))
	b.startScanner()
	recorded := b.opinions(2)
	if failure := recorded[0]; !failure.Failed || len(failure.NewWarnings) != 2 {
		t.Errorf("first: %+v", failure)
	}
	if answer := recorded[1]; answer.Failed || len(answer.Findings) != 1 || answer.Findings[0].Rule != opinion.RuleFinding {
		t.Errorf("then: %+v", answer)
	}
}
