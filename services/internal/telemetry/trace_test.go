package telemetry_test

import (
	"encoding/hex"
	"net/http"
	"slices"
	"strings"
	"testing"

	"go.opentelemetry.io/otel/trace"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/telemetry"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

// draftToTrigger takes a draft to its second trigger, and returns its trace.
func draftToTrigger(t *testing.T, s *testenv.Server) (traceID string) {
	s.Submit(s.Agent(), testenv.Skill("ticker", everySecond, "Say the time."))
	s.Approve("ticker")
	traceOf := func(e events.Event) trace.TraceID {
		return trace.SpanContextFromContext(telemetry.Continue(t.Context(), e)).TraceID()
	}
	draft := traceOf(s.Await("SkillCreated", 1)[0])
	for _, name := range []string{"SkillScanned", "SkillApproved", "TriggerFired"} {
		if e := s.Await(name, 1)[0]; !draft.IsValid() || traceOf(e) != draft {
			t.Errorf("%s has traceparent %q, and its draft trace %s", name, e.TraceParent, draft)
		}
	}
	if later := traceOf(s.Await("TriggerFired", 2)[1]); !later.IsValid() || later == draft {
		t.Errorf("a later trigger has trace %s, want one of its own", later)
	}
	return draft.String()
}

func TestOneTraceFollowsADraftThroughEveryProcess(t *testing.T) {
	t.Parallel()
	var c collector
	options, notified := withWebhook(t, testenv.Options{Config: fastTriggers, Env: c.overHTTP(t)}, http.StatusOK)
	processes, _ := apart(t, options)
	traceID := draftToTrigger(t, processes["gateway"])
	testenv.Eventually(t, "a notification", func() bool { return notified.Load() > 0 })
	for _, process := range processes {
		process.Stop()
	}

	services, spans := map[string]bool{}, map[string]span{}
	for _, s := range c.received() {
		if hex.EncodeToString(s.TraceId) == traceID {
			services[s.service], spans[string(s.SpanId)] = true, s
		}
	}
	for _, role := range bus.Roles() {
		if !services["skillbus-"+role] {
			t.Errorf("the trace has no span of the %s, only of %v", role, services)
		}
	}
	for _, s := range spans {
		if _, ok := spans[string(s.ParentSpanId)]; !ok && s.Name != "POST /v1/drafts" {
			t.Errorf("the span %q does not descend from the draft's request", s.Name)
		}
	}
}

func TestSpansGoOverGRPCUnderTheGivenName(t *testing.T) {
	t.Parallel()
	var c collector
	s := testenv.Serve(t, testenv.Options{Env: append(c.overGRPC(t), "OTEL_SERVICE_NAME=gate")})
	s.Submit(s.Agent(), testenv.Skill("hello", "", "Say hello."))
	s.Stop()
	if !slices.ContainsFunc(c.received(), func(s span) bool { return s.service == "gate" && s.Name == "append SkillScanned" }) {
		t.Errorf("the collector got %v", c.received())
	}
}

func TestEventsCarryATraceWhenNothingIsExported(t *testing.T) {
	t.Parallel()
	var c collector
	s := testenv.Serve(t, testenv.Options{Config: fastTriggers, Env: append(c.overHTTP(t), "OTEL_TRACES_EXPORTER=none")})
	draftToTrigger(t, s)
	s.Stop()
	if got := c.received(); len(got) > 0 {
		t.Errorf("the collector got %d spans", len(got))
	}
}

func TestMisspeltSettingStopsTheServer(t *testing.T) {
	t.Parallel()
	for _, variable := range []string{"OTEL_TRACES_EXPORTER", "OTEL_EXPORTER_OTLP_PROTOCOL", "SKILLBUS_LOG_FORMAT", "SKILLBUS_LOG_LEVEL"} {
		env := append(new(collector).overHTTP(t), variable+"=loud")
		got := testenv.Run(t, env, "serve", "--listen", "127.0.0.1:0", "--nats-listen", "127.0.0.1:0")
		if got.Status != 2 || !strings.Contains(got.Stderr, variable+` is "loud"; use `) {
			t.Errorf("%s: %+v", variable, got)
		}
	}
}

// BenchmarkUnexportedDraft is the tracing of one request that appends one event.
func BenchmarkUnexportedDraft(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		ctx, span := telemetry.Start(b.Context(), "POST /v1/drafts")
		telemetry.Appending(ctx, &events.Event{Data: &events.SkillCreated{}}).End()
		telemetry.End(span, nil)
	}
}
