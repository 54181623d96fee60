package natsapi_test

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

func TestCluster(t *testing.T) {
	t.Parallel()
	c := testenv.StartCluster(t, testenv.ClusterOptions{Config: "scheduler: {min_interval: 1s}"})
	s := c.Gateway(t, 0)
	b := testenv.Must(c.Connect(t.Context()))(t)
	defer b.Close()
	checkEndpoint(t, s)
	t.Run("from draft to trigger", func(t *testing.T) { checkStory(t, s, c.Gateway(t, 1)) })
	t.Run("consumer", func(t *testing.T) { checkConsumerIsProvided(t, s, b) })
	t.Run("hold", func(t *testing.T) { checkHold(t, s, b) })
}

func checkStory(t *testing.T, s, otherGateway *testenv.Server) {
	agent, audit := connectAs(s, "builder", api.Agent), consumer(t, connectAs(s, "audit", api.Subscriber), "audit")
	send(agent, "builder", []byte(`{"name": "tick", "description": "Ticks.", "content": "Say tick.", "triggers": [{"cron": "@every 1s"}]}`))
	receive(t, audit, "skillbus.events.tick.SkillScanned")
	otherGateway.Approve("tick")
	folder := t.TempDir()
	if r := testenv.Run(t, s.As(agent.Opts.Token), "sync", folder); r.Status != 0 {
		t.Fatal(r.Stderr)
	}
	if text := testenv.Must(os.ReadFile(filepath.Join(folder, "tick", skill.FileName)))(t); !strings.Contains(string(text), "Say tick.") {
		t.Errorf("delivered:\n%s", text)
	}
	if received := receive(t, audit, "skillbus.events.tick.TriggerFired"); !slices.Contains(received, "skillbus.events.tick.SkillApproved") {
		t.Errorf("heard %v", received)
	}
	s.Revoke("tick")
}

func checkConsumerIsProvided(t *testing.T, s *testenv.Server, b *bus.Bus) {
	token := s.NewToken("healed", api.Subscriber, skill.Public)
	if replicas := testenv.Must(b.JetStream.Consumer(t.Context(), events.Stream, "healed"))(t).CachedInfo().Cluster.Replicas; len(replicas) != 2 {
		t.Errorf("the consumer has %d followers", len(replicas))
	}
	if err := b.JetStream.DeleteConsumer(t.Context(), events.Stream, "healed"); err != nil {
		t.Fatal(err)
	}
	receive(t, consumer(t, testenv.Must(s.ConnectNATS("healed", token))(t), "healed"), "skillbus.events.first.SkillCreated")
}

func checkHold(t *testing.T, s *testenv.Server, b *bus.Bus) {
	agent := connectAs(s, "held", api.Agent, nats.NoReconnect())
	all := s.Events("")
	restored := events.New("restored", events.Server, all[len(all)-1].Revision+1, time.Now(), &events.LogRestored{})
	testenv.Must(b.JetStream.Publish(t.Context(), events.Subject(events.Server, restored.Data.Name()), testenv.Must(json.Marshal(restored))(t)))(t)
	testenv.Eventually(t, "the agent to be disconnected", agent.IsClosed)
	if _, err := s.ConnectNATS("held", agent.Opts.Token); !errors.Is(err, nats.ErrAuthorization) {
		t.Errorf("a held log admitted an agent: %v", err)
	}
}

func TestWorkersLeaveANodeThatIsCutOff(t *testing.T) {
	t.Parallel()
	c := testenv.StartCluster(t, testenv.ClusterOptions{Workers: []string{strings.Join(bus.Roles(), ",")}})
	s := c.Gateway(t, 0)
	leader := testenv.Must(c.Leader(t.Context()))(t)
	var b *bus.Bus
	testenv.Eventually(t, "a connection to the leader", func() bool {
		b = testenv.Must(c.Connect(t.Context()))(t)
		t.Cleanup(b.Close)
		return b.Conn.ConnectedServerName() == leader.Name
	})
	s.NATSURL = leader.NATSURL
	stranded := connectAs(s, "stranded", api.Subscriber, nats.NoReconnect())

	leader.CutOff()
	testenv.Eventually(t, "the worker to move", func() bool { return b.Conn.IsConnected() && b.Conn.ConnectedServerName() != leader.Name })
	testenv.Eventually(t, "a revocation", func() bool {
		_, err := s.Owner().RevokeToken(t.Context(), "stranded")
		return err == nil
	})
	if now := testenv.Must(c.Leader(t.Context()))(t); now == leader {
		t.Errorf("%s still leads, so it was not cut off", now.Name)
	}
	s.NewToken("stranded", api.Subscriber, skill.Public) // The name alone must not save it.
	leader.Rejoin()
	testenv.Eventually(t, "the revoked subscriber to be disconnected", stranded.IsClosed)
}

func TestSubscriberKeepsItsPlaceWhenEverythingIsKilled(t *testing.T) {
	t.Parallel()
	c := testenv.StartCluster(t, testenv.ClusterOptions{Workers: []string{strings.Join(bus.Roles(), ",")}})
	s := c.Gateway(t, 0)
	conn := connectAs(s, "audit", api.Subscriber, nats.NoReconnect())
	send(connectAs(s, "builder", api.Agent, nats.NoReconnect()), "builder", draft("early"))
	receive(t, consumer(t, conn, "audit"), "skillbus.events.early.SkillCreated")
	for _, p := range c.Processes() {
		p.Kill()
	}
	if err := c.Start(t.Context()); err != nil {
		t.Fatal(err)
	}
	testenv.Eventually(t, "the subscriber to be admitted", func() bool {
		again, err := s.ConnectNATS("audit", conn.Opts.Token)
		if err == nil {
			conn = again
		}
		return err == nil
	})
	if received := receive(t, consumer(t, conn, "audit"), "skillbus.events.early.SkillScanned"); len(received) != 1 {
		t.Errorf("heard %v", received)
	}
}
