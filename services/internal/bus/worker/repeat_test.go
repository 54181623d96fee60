package worker_test

import (
	"context"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

// drafting answers each request by appending a draft, as often as it is asked.
func drafting(t *testing.T) *testenv.Harness {
	b := testenv.NewHarness(t)
	serve(b, func(ctx context.Context, _ lifecycle.Principal, digest string) (string, error) {
		_, err := b.Log.Append(ctx, "notes", func(*lifecycle.State) (events.Data, error) { return &events.SkillCreated{Digest: digest}, nil })
		return digest, err
	})
	return b
}

func TestRepeatedRequestDoesNotReplaceANewerDraft(t *testing.T) {
	t.Parallel()
	b := drafting(t)
	tap := testenv.Must(b.Bus.Conn.SubscribeSync(echo.Subject + ".*"))(t)
	testenv.Must(echo.Ask(t.Context(), b.Bus, b.Agent, "older"))(t)
	testenv.Must(echo.Ask(t.Context(), b.Bus, b.Agent, "newer"))(t)
	older := testenv.Must(tap.NextMsgWithContext(t.Context()))(t)

	reply := testenv.Must(b.Bus.Conn.RequestMsgWithContext(t.Context(), &nats.Msg{Subject: older.Subject, Header: older.Header, Data: older.Data}))(t)
	if drafts := testenv.Logged[*events.SkillCreated](b); string(reply.Data) != `"older"` || len(drafts) != 2 {
		t.Errorf("the repeat got %s and left %d drafts, want its first answer and 2", reply.Data, len(drafts))
	}
}

func TestLateAttemptCountsOnlyWhileNothingHasChanged(t *testing.T) {
	t.Parallel()
	b := drafting(t)
	deadline := time.Now().Add(-time.Second).Format(time.RFC3339Nano)
	refusal := func(id string) string {
		return testenv.Must(b.Bus.Conn.RequestMsgWithContext(t.Context(), &nats.Msg{
			Subject: echo.Subject + "." + b.Agent, Data: []byte(`"draft"`), Header: nats.Header{bus.IDHeader: {id}, bus.DeadlineHeader: {deadline}},
		}))(t).Header.Get(bus.RefusalHeader)
	}
	if code := refusal("slow"); code != "" {
		t.Errorf("a slow attempt got %s", code)
	}
	if code := refusal("overtaken"); code != string(api.Unavailable) || len(testenv.Logged[*events.SkillCreated](b)) != 1 {
		t.Errorf("an overtaken attempt got %q, or was applied", code)
	}
}

// A worker trusts an attempt until its deadline, so the next may not start
// sooner, even if the sender has lost its connection and cannot be answered.
func TestAttemptsNeverOverlap(t *testing.T) {
	t.Parallel()
	b := testenv.NewHarness(t)
	side := testenv.Must(b.Bus.SideConn())(t)
	defer side.Close()
	attempts := testenv.Must(side.SubscribeSync(echo.Subject + ".*"))(t)
	if err := side.Flush(); err != nil {
		t.Fatal(err)
	}
	b.Bus.CommandTimeout = 2 * time.Second
	go func() { _, _ = echo.Ask(t.Context(), b.Bus, b.Agent, "hello") }()
	first := testenv.Must(attempts.NextMsgWithContext(t.Context()))(t)
	if err := b.Bus.Conn.ForceReconnect(); err != nil {
		t.Fatal(err)
	}
	testenv.Must(attempts.NextMsgWithContext(t.Context()))(t)
	if left := time.Until(testenv.Must(time.Parse(time.RFC3339Nano, first.Header.Get(bus.DeadlineHeader)))(t)); left > 0 {
		t.Errorf("the second attempt came %v before the first one's deadline", left)
	}
}
