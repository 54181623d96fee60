package natsapi_test

import (
	"bytes"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

func checkPermissions(t *testing.T, s *testenv.Server) {
	connectAs(s, "victim", api.Subscriber)
	connectAs(s, "colleague", api.Agent)
	before := len(s.Events(""))
	for name, role := range map[string]api.Role{"nosy-agent": api.Agent, "nosy-subscriber": api.Subscriber} {
		faults := make(chan error, 1)
		conn := connectAs(s, name, role, nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { faults <- err }))
		before++
		denied := func(subject string) {
			select {
			case err := <-faults:
				if !errors.Is(err, nats.ErrPermissionViolation) || !strings.Contains(err.Error(), subject) {
					t.Errorf("%s on %s: %v", name, subject, err)
				}
			case <-time.After(testTimeout):
				t.Fatalf("%s may use %s", name, subject)
			}
		}
		forbidden := []string{
			"skillbus.events.first.SkillApproved", "skillbus.server.TokenCreated", "skillbus.archives.x.0",
			"skillbus.commands.decide.owner", "skillbus.commands.submit." + name, "skillbus.drafts.colleague", "skillbus.door.drafts." + name,
			"skillbus.system.connections", "$SYS.REQ.USER.AUTH", "$SYS.REQ.ACCOUNT.PING.CONNZ", "_INBOX.victim.x",
			"$JS.API.STREAM.UPDATE.SKILLBUS", "$JS.API.STREAM.PURGE.SKILLBUS", "$JS.API.STREAM.DELETE.SKILLBUS", "$JS.API.STREAM.CREATE.MINE",
			"$JS.API.STREAM.MSG.GET.SKILLBUS", "$JS.API.STREAM.MSG.DELETE.SKILLBUS", "$JS.API.DIRECT.GET.SKILLBUS_ARCHIVES",
			"$JS.API.CONSUMER.CREATE.SKILLBUS." + name, "$JS.API.CONSUMER.DELETE.SKILLBUS." + name,
			"$JS.API.CONSUMER.INFO.SKILLBUS.victim", "$JS.API.CONSUMER.MSG.NEXT.SKILLBUS.victim", "$JS.ACK.SKILLBUS.victim.1.1.1.1.0",
			"$JS.API.CONSUMER.MSG.NEXT.SKILLBUS.worker_scanner",
			map[api.Role]string{api.Agent: "$JS.API.CONSUMER.MSG.NEXT.SKILLBUS.", api.Subscriber: "skillbus.drafts."}[role] + name,
		}
		for _, subject := range forbidden {
			_ = conn.PublishRequest(subject, conn.NewInbox(), draft("smuggled"))
			denied(subject)
		}
		for _, subject := range []string{">", "_INBOX.>", "_INBOX.*.x", "_INBOX.victim.>", "skillbus.events.>", "skillbus.server.>", "skillbus.drafts.*", "$SYS.REQ.USER.AUTH"} {
			testenv.Must(conn.SubscribeSync(subject))(t)
			denied(subject)
		}
	}
	if after := len(s.Events("")); after != before {
		t.Errorf("the log went from %d events to %d", before, after)
	}
}

// The server publishes an answer wherever a request asks, whatever the asker's
// permissions. None of these may reach the log or a worker.
func checkReplySubjects(t *testing.T, s *testenv.Server) {
	quiet := nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {})
	agent, subscriber := connectAs(s, "sly-agent", api.Agent, quiet), connectAs(s, "sly-subscriber", api.Subscriber, quiet)
	send(agent, "sly-agent", draft("sly"))
	testenv.Eventually(t, "the scan", func() bool { return testenv.Must(s.Owner().Show(t.Context(), "sly", ""))(t).Version.Scan != "" })
	before := s.Events("")
	for _, reply := range []string{
		"skillbus.events.sly.SkillApproved", "skillbus.server.TokenCreated", "skillbus.commands.decide.owner",
		"skillbus.drafts.colleague", "skillbus.door.drafts.colleague", "$JS.API.STREAM.PURGE.SKILLBUS", "$JS.API.STREAM.DELETE.SKILLBUS",
	} {
		_ = agent.PublishRequest("skillbus.drafts.sly-agent", reply, draft("sly"))
		_ = subscriber.PublishRequest("$JS.API.CONSUMER.INFO.SKILLBUS.sly-subscriber", reply, nil)
		_ = subscriber.PublishRequest("$JS.API.CONSUMER.MSG.NEXT.SKILLBUS.sly-subscriber", reply, []byte(`{"batch": 1, "no_wait": true}`))
		_ = subscriber.PublishRequest("$JS.ACK.SKILLBUS.sly-subscriber.1.1.1.1.0", reply, []byte("+ACK"))
	}
	testenv.Must(consumer(t, subscriber, "sly-subscriber").Info(t.Context()))(t)

	forged := &nats.Msg{Subject: "skillbus.drafts.sly-agent", Data: draft("forged"), Header: nats.Header{"Nats-Request-Info": {`{"acc": "AGENTS", "user": "colleague.1"}`}}}
	testenv.Must(agent.RequestMsg(forged, testTimeout))(t)
	if author := testenv.Must(s.Owner().Show(t.Context(), "forged", ""))(t).Version.Author; author != "sly-agent" {
		t.Errorf("a header made %s the author", author)
	}
	// Positions count every message in the stream, event or not.
	added := s.Events("")[len(before):]
	if added[0].Subject != "forged" || added[0].Position != before[len(before)-1].Position+1 {
		t.Errorf("something reached the log before %+v", added[0])
	}
}

func checkBadDrafts(t *testing.T, s *testenv.Server) {
	conn := connectAs(s, "sloppy", api.Agent)
	for body, want := range map[string]string{
		"":                           "cannot be read",
		"\xff\x00garbage":            "cannot be read",
		"[]":                         "cannot be read",
		`{"name": "x"}`:              "content is empty",
		strings.Repeat(" ", 1<<20):   "over HTTP",
		strings.Repeat("[", 500_000): "cannot be read",
		`{"name": "x", "description": "A skill.", "content": "Hi.", "classification_ceiling": "RESTRICTED"}`: "ceiling",
	} {
		if got := send(conn, "sloppy", []byte(body)); !strings.Contains(got.Message, want) {
			t.Errorf("%.40q was answered with %+v", body, got)
		}
	}
	if got := send(conn, "sloppy", draft("tidy")); got.Name != "tidy" {
		t.Errorf("a good draft was then answered with %+v", got)
	}
}

func TestFloodFillsOnlyItsOwnQueue(t *testing.T) {
	t.Parallel()
	s := testenv.Serve(t, testenv.Options{})
	flooder, other := connectAs(s, "flooder", api.Agent), connectAs(s, "other", api.Agent)
	const flood = 20_000
	replies := testenv.Must(flooder.SubscribeSync(flooder.NewInbox()))(t)
	for range flood {
		if err := flooder.PublishRequest("skillbus.drafts.flooder", replies.Subject, draft("again")); err != nil {
			t.Fatal(err)
		}
	}
	if got := send(other, "other", draft("meanwhile")); got.Name != "meanwhile" {
		t.Errorf("another agent was answered with %+v", got)
	}
	refused := 0
	for range flood {
		if bytes.Contains(testenv.Must(replies.NextMsg(testTimeout))(t).Data, []byte("too many drafts unanswered")) {
			refused++
		}
	}
	if refused == 0 {
		t.Error("none of the flood was refused")
	}
	if got := send(flooder, "flooder", draft("afterwards")); got.Name != "afterwards" {
		t.Errorf("after the flood, its sender was answered with %+v", got)
	}
}
