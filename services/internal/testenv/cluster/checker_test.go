package main

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
)

func second(n int) time.Time { return time.Unix(int64(n), 0) }

// sound is a history that keeps every promise: a draft is approved, fires twice
// and is revoked, and a second draft gets no answer.
func sound() history {
	h := history{requests: []request{
		{verb: submit, digest: "one", answer: done},
		{verb: api.Approve, digest: "one", decision: "yes", answer: done},
		{verb: read, saw: standing{"one", "one"}, answer: done},
		{verb: api.Revoke, digest: "one", decision: "no", answer: done},
		{verb: submit, digest: "two", answer: unknown},
		{verb: read, saw: standing{"one", ""}, answer: done},
		{verb: read, saw: standing{"two", ""}, answer: done},
		{verb: api.Revoke, digest: "one", decision: "again", answer: refused},
		{verb: api.Approve, digest: "two", decision: "unheard", answer: unknown},
		{verb: read, saw: standing{"two", ""}, answer: done},
	}}
	for i := range h.requests {
		h.requests[i].sent, h.requests[i].answered = second(2*i), second(2*i+1)
	}
	h.add(
		&events.SkillCreated{Digest: "one"},
		&events.SkillScanned{Digest: "one", Rules: "rules"},
		&events.SkillApproved{Decision: events.Decision{ID: "yes", Digest: "one"}},
		&events.TriggerFired{Digest: "one", ScheduledFor: second(3)},
		&events.TriggerFired{Digest: "one", ScheduledFor: second(6), Missed: 2},
		&events.SkillRevoked{Decision: events.Decision{ID: "no", Digest: "one"}},
		&events.SkillCreated{Digest: "two"},
		&events.SkillScanned{Digest: "two", Rules: "rules"},
	)
	return h
}

func (h *history) add(all ...events.Data) {
	for _, data := range all {
		h.log = append(h.log, events.Event{Data: data})
	}
}

func TestCheckerFindsEachBrokenPromise(t *testing.T) {
	if broken := sound().check(); len(broken) > 0 {
		t.Fatalf("a sound history is taken to break: %q", broken)
	}
	drop := func(i int) func(*history) { return func(h *history) { h.log = slices.Delete(h.log, i, i+1) } }
	repeat := func(i int) func(*history) { return func(h *history) { h.log = slices.Insert(h.log, i, h.log[i]) } }
	for name, c := range map[string]struct {
		doctor func(*history)
		want   string
	}{
		"lost draft":         {drop(0), "is lost"},
		"lost revocation":    {drop(5), "is lost"},
		"repeated draft":     {repeat(6), "applied 2 times"},
		"refused, yet taken": {func(h *history) { h.requests[4].answer = refused }, "no client"},
		"no scan":            {drop(7), "scanned 0 times"},
		"two scans":          {repeat(1), "scanned 2 times"},
		"failed scan":        {func(h *history) { h.log[1].Data = &events.SkillScanned{Digest: "one"} }, "failed"},
		"fired twice":        {repeat(3), "fired twice"},
		"fired when revoked": {func(h *history) { h.add(&events.TriggerFired{Digest: "one", ScheduledFor: second(7)}) }, "not active"},
		"skipped in silence": {func(h *history) { h.log[4].Data.(*events.TriggerFired).Missed = 0 }, "0 of 2 missed"},
		"set aside":          {func(h *history) { h.add(&events.MessageSetAside{}) }, "set aside"},
		"damaged":            {func(h *history) { h.requests[2].damage = "a gap" }, "taken for damaged"},
		"held":               {func(h *history) { h.requests[8].problem = "check it (skillbus verify)" }, "taken for damaged"},
		"stale read":         {func(h *history) { h.requests[5].saw.active = "one" }, "not linearizable"},
		"read goes back":     {func(h *history) { h.requests[9].saw.newest = "one" }, "not linearizable"},
		"read of no event":   {func(h *history) { h.requests[9].saw.active = "two" }, "not linearizable"},
		"wrongful refusal":   {func(h *history) { h.requests[7].sent, h.requests[7].answered = second(4), second(5) }, "not linearizable"},
	} {
		h := sound()
		c.doctor(&h)
		if broken := h.check(); !strings.Contains(strings.Join(broken, "\n"), c.want) {
			t.Errorf("%s: want %q in %q", name, c.want, broken)
		}
	}
}
