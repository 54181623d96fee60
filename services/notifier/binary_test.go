package notifier

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/bus/worker"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

const hookConfig = `
public_url: https://skills.example.com
notify:
  - type: webhook
    url_env: HOOK_URL
    secret_env: HOOK_SECRET
`

func hookEnv(r *receiver) []string {
	return []string{"HOOK_URL=" + r.url(), "HOOK_SECRET=" + hookSecret}
}

func verify(t *testing.T, got request) {
	t.Helper()
	same(t, testenv.Must(standardwebhooks.NewWebhook(hookSecret))(t).Verify(got.body, got.Header), nil)
}

func TestWebhookSurvivesAnOutageAndAKill(t *testing.T) {
	t.Parallel()
	r := downReceiver(t)
	s := testenv.Serve(t, testenv.Options{Config: hookConfig, Env: hookEnv(r)})
	s.Submit(s.Agent(), testenv.Skill("notion-tasks", `classification_ceiling: INTERNAL
requires_tools: [browser]
network_domains: [api.notion.com]
triggers: [{cron: "0 7 * * *"}]`, "Sum up the tasks."))
	testenv.Eventually(t, "the outage to be logged", func() bool { return strings.Contains(s.Output(), "a destination is failing") })
	refused := r.answers(always(503)).start().await(503, 1)[0]
	s.Kill()
	r.answers(nil)
	s.Start()

	got, scanned := r.await(200, 1)[0], s.Events("SkillScanned")[0]
	verify(t, got)
	same(t, []string{refused.Header.Get("Webhook-Id"), got.Header.Get("Webhook-Id")}, []string{scanned.ID, scanned.ID})
	same(t, testenv.Must(events.Decode(got.body))(t), scanned)
	same(t, strings.Split(got.Header.Get("Traceparent"), "-")[1], strings.Split(scanned.TraceParent, "-")[1])
	body := decode[hook](got)
	same(t, body.Title, "notion-tasks waits for approval, with no warnings")
	same(t, strings.Split(body.Text, "\n")[:4], []string{"Ceiling: INTERNAL", "Tools: browser", "Domains: api.notion.com", "Triggers: At 07:00 every day"})
	same(t, body.Data.Version.Manifest.Domains, []string{"api.notion.com"})
	same(t, strings.HasPrefix(body.Link, "https://skills.example.com/skills/notion-tasks?digest=sha256"), true)

	s.Approve("notion-tasks")
	testenv.Eventually(t, "the decision", func() bool {
		all := titles(r.requests(200))
		return all[len(all)-1] == "notion-tasks was approved by owner"
	})
	same(t, s.Stop(), 0)
	for _, secret := range []string{"hidden-path", r.address, hookSecret} {
		if strings.Contains(s.Output(), secret) {
			t.Errorf("the server printed %q", secret)
		}
	}
}

func TestOnlyTheNotifierNeedsItsSecrets(t *testing.T) {
	t.Parallel()
	s := testenv.Serve(t, testenv.Options{Config: hookConfig, Args: []string{"--only", "gateway"}})
	got := testenv.Run(t, nil, "serve", "--config", filepath.Join(s.Data, "skillbus.yaml"), "--listen", "127.0.0.1:0", "--nats-listen", "127.0.0.1:0")
	if got.Status == 0 || !strings.Contains(got.Stderr, "notify entry 1: url_env names HOOK_URL, which is not set") {
		t.Errorf("%+v", got)
	}
}

func TestNotifyTestCommand(t *testing.T) {
	t.Parallel()
	good, bad, data := newReceiver(t), newReceiver(t).answers(always(404)), t.TempDir()
	write := func(text string) {
		same(t, os.WriteFile(filepath.Join(data, "skillbus.yaml"), []byte(text), 0o600), nil)
	}
	write(hookConfig)
	same(t, testenv.Run(t, hookEnv(good), "notify", "test", "--data", data), testenv.Result{Stdout: "ok      webhook HOOK_URL\n"})
	verify(t, good.requests(200)[0])

	write(hookConfig + fmt.Sprintf("  - {name: team, type: slack, url: %q, events: SkillScanned}\n", bad.url()))
	same(t, testenv.Run(t, hookEnv(good), "notify", "test", "--config", filepath.Join(data, "skillbus.yaml")), testenv.Result{
		Stdout: "ok      webhook HOOK_URL\nFAILED  team: it answered 404 Not Found; check the address\n", Status: 1,
	})
}

func TestTwoNotifiersOnACluster(t *testing.T) {
	t.Parallel()
	r, agent := downReceiver(t), newReceiver(t)
	c := testenv.StartCluster(t, testenv.ClusterOptions{
		Workers: []string{"gateway,author,scanner,approval,scheduler", "notifier", "notifier"}, Env: hookEnv(r),
		Config: hookConfig + fmt.Sprintf("  - {type: triggerfish, url: %q, secret_env: HOOK_SECRET, agent: fish}\n", agent.url()),
	})
	s := c.Gateway(t, 0)
	s.Submit(client.New(s.URL, s.NewToken("fish", api.Agent, skill.Public)), testenv.Skill("notes", "", "Take notes."))
	b := testenv.Must(c.Connect(t.Context()))(t)
	defer b.Close()
	testenv.Eventually(t, "another process to see the outage", func() bool {
		return slices.ContainsFunc(testenv.Must(worker.Destinations(t.Context(), b))(t), failing)
	})

	s.Approve("notes")
	same(t, testenv.Run(t, s.As(testenv.OwnerToken), "trigger", "notes").Status, 0)
	same(t, s.Await("RunFinished", 1)[0].Data.(*events.RunFinished).Outcome, events.Succeeded)
	same(t, len(agent.requests(200)), 1)

	c.Role("notifier")[0].Kill()
	r.start()
	testenv.Eventually(t, "the other notifier to send both events", func() bool {
		got := titles(r.requests(200))
		return slices.Contains(got, "notes was scanned, with no warnings") && slices.Contains(got, "notes was approved by owner")
	})
}
