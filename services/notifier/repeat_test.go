package notifier

import (
	"fmt"
	"strings"
	"testing"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

func TestAnotherCauseIsAnotherFailureEvenAfterARestart(t *testing.T) {
	t.Parallel()
	chat := newReceiver(t)
	s := testenv.Serve(t, testenv.Options{Config: fmt.Sprintf("notify: [{type: ntfy, url: %q, results: PUBLIC, events: SkillRevoked}]", chat.url())})
	s.Activate("poll", "Poll.")
	fail := func(output string) {
		run := testenv.Must(s.Owner().Trigger(t.Context(), "poll"))(t)
		testenv.Must(s.Agent().Claim(t.Context(), run, api.Claim{Runner: "r", Seconds: 600}))(t)
		testenv.Must(s.Agent().Finish(t.Context(), run, api.Ending{Runner: "r", Outcome: events.Failed, Detail: "status 1", Output: []byte(output)}))(t)
	}
	fail("Polling.\n07:00:01 login expired (req_a1)\n")
	chat.await(200, 1)
	s.Stop()
	s.Start()
	fail("Polling once more.\n07:05:02 login expired (req_b2)\n\nskillbus: a note\n")
	fail("07:10:03 disk full\n\nskillbus: a note\n")

	testenv.Eventually(t, "the other cause", func() bool {
		got := chat.requests(200)
		return strings.Contains(string(got[len(got)-1].body), "disk full")
	})
	for _, got := range chat.requests(200) {
		same(t, strings.Contains(string(got.body), "req_b2"), false)
	}
}

func TestALongBlockedHostKeepsItsEnd(t *testing.T) {
	host := "api.example.com." + strings.Repeat("a.", 100) + "lure.example"
	_, lines := runText("poll", &events.RunFinished{Outcome: events.Succeeded, Reach: events.Reach{BlockedHosts: []string{host}}})
	same(t, strings.HasSuffix(lines[0], "a.lure.example") && !strings.Contains(lines[0], "api.example.com"), true)
}
