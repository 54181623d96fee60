package natsapi_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

// testTimeout only ends a test that would hang.
const testTimeout = time.Minute

type draftReply struct {
	api.Receipt
	api.Refusal
}

func draft(name string) []byte {
	return fmt.Appendf(nil, `{"name": %q, "description": "A skill for a test.", "content": "Say hello."}`, name)
}

// read gives a failed request as a reply with that message, and no draft.
func read(m *nats.Msg, err error) (a draftReply) {
	if err == nil {
		err = json.Unmarshal(m.Data, &a)
	}
	if err != nil {
		a.Message = err.Error()
	}
	return a
}

func send(conn *nats.Conn, agent string, body []byte) draftReply {
	return read(conn.Request(events.Drafts+"."+agent, body, testTimeout))
}

func connectAs(s *testenv.Server, name string, role api.Role, options ...nats.Option) *nats.Conn {
	return testenv.Must(s.ConnectNATS(name, s.NewToken(name, role, skill.Internal), options...))(s.T)
}

func consumer(t *testing.T, conn *nats.Conn, name string) jetstream.Consumer {
	return testenv.Must(testenv.Must(jetstream.New(conn))(t).Consumer(t.Context(), events.Stream, name))(t)
}

// receive acknowledges events until the one on subject, and returns their subjects.
func receive(t *testing.T, c jetstream.Consumer, subject string) (received []string) {
	t.Helper()
	for {
		m := testenv.Must(c.Next(jetstream.FetchMaxWait(testTimeout)))(t)
		if err := m.DoubleAck(t.Context()); err != nil {
			t.Fatal(err)
		}
		if received = append(received, m.Subject()); m.Subject() == subject {
			return received
		}
	}
}

func TestEmbedded(t *testing.T) {
	t.Parallel()
	checkEndpoint(t, testenv.Serve(t, testenv.Options{}))
}

// checkEndpoint runs what must hold on the embedded server and the cluster alike.
func checkEndpoint(t *testing.T, s *testenv.Server) {
	t.Run("stock clients", func(t *testing.T) { checkStockClients(t, s) })
	t.Run("unknown tokens", func(t *testing.T) { checkUnknownTokens(t, s) })
	t.Run("revocation", func(t *testing.T) { checkRevocation(t, s) })
	t.Run("permissions", func(t *testing.T) { checkPermissions(t, s) })
	t.Run("reply subjects", func(t *testing.T) { checkReplySubjects(t, s) })
	t.Run("bad drafts", func(t *testing.T) { checkBadDrafts(t, s) })
	t.Run("restart", func(t *testing.T) { checkRestart(t, s) })
}

func checkStockClients(t *testing.T, s *testenv.Server) {
	got := send(connectAs(s, "writer", api.Agent), "writer", draft("first"))
	if got.Name != "first" || got.Status != api.PendingApproval || got.Digest == "" || !strings.Contains(got.Location, "/first?") {
		t.Fatalf("the reply is %+v", got)
	}
	const created, scanned = "skillbus.events.first.SkillCreated", "skillbus.events.first.SkillScanned"

	// Each subscriber comes after the draft, and after events about tokens.
	if received := receive(t, consumer(t, connectAs(s, "fetcher", api.Subscriber), "fetcher"), scanned); len(received) != 2 || received[0] != created {
		t.Errorf("Next heard %v", received)
	}

	consumed := make(chan jetstream.Msg, 100)
	defer testenv.Must(consumer(t, connectAs(s, "consumer", api.Subscriber), "consumer").Consume(func(m jetstream.Msg) { consumed <- m }))(t).Stop()
	first := <-consumed
	if e := testenv.Must(events.DecodeAs("SkillCreated", first.Data()))(t); e.Subject != "first" {
		t.Errorf("Consume heard of %s", e.Subject)
	}
	<-consumed
	if err := first.Nak(); err != nil {
		t.Fatal(err)
	}
	if again := <-consumed; again.Subject() != created || testenv.Must(again.Metadata())(t).NumDelivered != 2 {
		t.Errorf("after a nak came %s", again.Subject())
	}

	legacy := testenv.Must(testenv.Must(connectAs(s, "legacy", api.Subscriber).JetStream())(t).PullSubscribe(events.SkillSubjects, "legacy", nats.Bind(events.Stream, "legacy")))(t)
	if m := testenv.Must(legacy.Fetch(1, nats.MaxWait(testTimeout)))(t)[0]; m.Subject != created || m.AckSync() != nil {
		t.Errorf("Bind heard %s, or could not acknowledge it", m.Subject)
	}
}

// A subscriber that stops leaves a pull behind, which must not swallow events.
func checkRestart(t *testing.T, s *testenv.Server) {
	agent, conn := connectAs(s, "busy", api.Agent), connectAs(s, "restarted", api.Subscriber)
	c := consumer(t, conn, "restarted")
	for i := range 4 {
		name := fmt.Sprint("round-", i)
		send(agent, "busy", draft(name))
		if received := receive(t, c, events.Subject(name, "SkillScanned")); !slices.Contains(received, events.Subject(name, "SkillCreated")) {
			t.Fatalf("after a restart, it heard only %v", received)
		}
		if info := testenv.Must(c.Info(t.Context()))(t); info.NumRedelivered > 0 {
			t.Fatalf("%d events had to be delivered again", info.NumRedelivered)
		}
		testenv.Must(c.Consume(func(jetstream.Msg) {}))(t)
		testenv.Eventually(t, "a pull", func() bool { return testenv.Must(c.Info(t.Context()))(t).NumWaiting > 0 })
		conn.Close()
		conn = testenv.Must(s.ConnectNATS("restarted", conn.Opts.Token))(t)
		c = consumer(t, conn, "restarted")
	}
}

func checkUnknownTokens(t *testing.T, s *testenv.Server) {
	for who, token := range map[string]string{"nobody": "", "a guesser": "skb_WRONG", "an owner": testenv.OwnerToken} {
		if _, err := s.ConnectNATS("owner", token); !errors.Is(err, nats.ErrAuthorization) {
			t.Errorf("%s connected with %v", who, err)
		}
	}
}

func checkRevocation(t *testing.T, s *testenv.Server) {
	agent := connectAs(s, "leaver", api.Agent, nats.NoReconnect())
	subscriber := connectAs(s, "rotated", api.Subscriber, nats.NoReconnect())
	bystander := connectAs(s, "stayer", api.Agent, nats.NoReconnect())
	send(agent, "leaver", draft("before"))
	receive(t, consumer(t, subscriber, "rotated"), "skillbus.events.before.SkillScanned")
	for name, conn := range map[string]*nats.Conn{"leaver": agent, "rotated": subscriber} {
		testenv.Must(s.Owner().RevokeToken(t.Context(), name))(t)
		testenv.Eventually(t, name+" to be disconnected", conn.IsClosed)
		if _, err := s.ConnectNATS(name, conn.Opts.Token); !errors.Is(err, nats.ErrAuthorization) {
			t.Errorf("%s came back with %v", name, err)
		}
	}
	send(bystander, "stayer", draft("between"))
	if received := receive(t, consumer(t, connectAs(s, "rotated", api.Subscriber), "rotated"), "skillbus.events.between.SkillScanned"); len(received) != 2 {
		t.Errorf("the new token did not go on where the old one stopped: %v", received)
	}
}

func TestTokenCreateSaysHowToConnect(t *testing.T) {
	t.Parallel()
	s := testenv.Serve(t, testenv.Options{})
	for role, want := range map[string]string{"agent": "skillbus.drafts.an-agent", "subscriber": "stream        SKILLBUS\n  consumer      an-subscriber"} {
		name := "an-" + role
		r := testenv.Run(t, s.As(testenv.OwnerToken), "token", "create", name, "--role", role)
		for _, want := range []string{want, s.NATSURL, "_INBOX." + name} {
			if !strings.Contains(r.Stderr, want) {
				t.Errorf("no %q in:\n%s", want, r.Stderr)
			}
		}
		testenv.Must(s.ConnectNATS(name, strings.TrimSuffix(r.Stdout, "\n")))(t)
	}
}

func TestSubscriberKeepsItsPlaceThroughACrash(t *testing.T) {
	t.Parallel()
	s := testenv.Serve(t, testenv.Options{})
	conn := connectAs(s, "audit", api.Subscriber, nats.ReconnectWait(50*time.Millisecond), nats.MaxReconnects(-1), nats.IgnoreAuthErrorAbort())
	c := consumer(t, conn, "audit")
	s.Submit(s.Agent(), testenv.Skill("early", "", "Say hello."))
	receive(t, c, "skillbus.events.early.SkillCreated")
	s.Kill()
	s.Start()
	testenv.Eventually(t, "the subscriber to reconnect", func() bool { return conn.IsConnected() && conn.Stats().Reconnects > 0 })
	receive(t, c, "skillbus.events.early.SkillScanned")
}

func TestSubscriberCarriesOnPastErasedEvents(t *testing.T) {
	t.Parallel()
	s := testenv.Serve(t, testenv.Options{})
	c := consumer(t, connectAs(s, "audit", api.Subscriber), "audit")
	s.Submit(s.Agent(), testenv.Skill("leak", "", testenv.Flagged))
	testenv.Must(s.Owner().Erase(t.Context(), "leak", api.Erasure{Reason: "A leak."}))(t)
	if received := receive(t, c, "skillbus.events.leak.SkillErased"); len(received) != 1 {
		t.Errorf("heard %v", received)
	}
}
