package telemetry_test

import (
	"encoding/json"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

func TestMetricsAndStatusShowAWorkerThatIsGone(t *testing.T) {
	t.Parallel()
	processes, nats := apart(t, testenv.Options{Config: fastTriggers})
	gateway, scanner := processes["gateway"], processes["scanner"]
	status := func(args ...string) testenv.Result {
		return testenv.Run(t, gateway.As(gateway.AgentToken()), append([]string{"status"}, args...)...)
	}
	reaches := func(s *testenv.Server, series string, want float64) {
		t.Helper()
		testenv.Eventually(t, series, func() bool { return sample(s, series) == want })
	}

	gateway.Submit(gateway.Agent(), testenv.Skill("ticker", everySecond, "Say the time."))
	gateway.Approve("ticker")
	reaches(scanner, "skillbus_scan_duration_seconds_count", 1)
	reaches(gateway, "skillbus_drafts_oldest_pending_age_seconds", 0)
	testenv.Eventually(t, "a trigger's lateness", func() bool {
		return sample(processes["scheduler"], "skillbus_trigger_lateness_seconds_sum") > 0
	})
	// A worker that answers late counts as gone, so the status is asked until it is right.
	testenv.Eventually(t, "a status with every role", func() bool {
		got := status()
		return got.Status == 0 && strings.Count(got.Stdout, "1 live worker") == len(processes)
	})

	scanner.Stop()
	for _, name := range []string{"one", "two"} {
		testenv.Must(gateway.Agent().Submit(t.Context(), testenv.Skill(name, "", "Wait."), api.SubmitOptions{}))(t)
	}
	for role, process := range processes {
		if process == scanner {
			continue
		}
		reaches(process, "skillbus_drafts_pending", 2)
		reaches(process, "skillbus_drafts_unscanned", 2)
		reaches(process, `skillbus_consumer_lag{role="scanner"}`, 2)
		if age := sample(process, "skillbus_drafts_oldest_pending_age_seconds"); age <= 0 || age > 600 {
			t.Errorf("the %s says that the oldest draft has waited %v s", role, age)
		}
	}
	want := regexp.MustCompile(`(?s)scanner +no live worker.*2 drafts to review.*2 not scanned yet.*scanner is 2 events behind`)
	if got := status(); got.Status != 1 || !want.MatchString(got.Stdout) {
		t.Errorf("without a scanner: %+v", got)
	}

	scanner.Start()
	reaches(gateway, `skillbus_consumer_lag{role="scanner"}`, 0)
	var health api.Health
	testenv.Eventually(t, "a status with the scanner back", func() bool {
		got := status("--json")
		return got.Status == 0 && json.Unmarshal([]byte(got.Stdout), &health) == nil
	})
	if health.Queue.Pending != 2 || health.Queue.Unscanned != 0 {
		t.Errorf("with the scanner back: %+v", health)
	}

	nats.Shutdown()
	for role, process := range processes {
		if code, body := get(t, process.URL+"/healthz"); code != http.StatusServiceUnavailable {
			t.Errorf("without NATS, the %s's /healthz answers %d %s", role, code, body)
		}
	}
	reaches(gateway, "skillbus_drafts_pending", 2)
}

func TestOnlyOwnersLearnWhoIsBehindOrFailing(t *testing.T) {
	t.Parallel()
	options, _ := withWebhook(t, testenv.Options{}, http.StatusInternalServerError)
	s := testenv.Serve(t, options)
	s.NewToken("hush-reader", api.Subscriber, skill.Public)
	s.Submit(s.Agent(), testenv.Skill("hush-skill", "", "Say nothing."))

	failed := regexp.MustCompile(`(?m)^skillbus_notify_failures_total\{type="webhook"\} [1-9]`)
	var public string
	testenv.Eventually(t, "a failed delivery, and the subscriber's lag", func() bool {
		_, public = get(t, s.URL+"/metrics")
		return failed.MatchString(public) && strings.Contains(public, `skillbus_consumer_lag{role="subscriber"} 2`)
	})
	public += testenv.Run(t, s.As(s.AgentToken()), "status").Stdout
	if strings.Contains(public, "hush") || strings.Contains(public, hookPath) {
		t.Errorf("anyone can read:\n%s", public)
	}
	want := regexp.MustCompile(`(?s)subscriber hush-reader is 2 events behind.*hush-hook has been failing since .*500`)
	testenv.Eventually(t, "the owner's status to name both", func() bool {
		return want.MatchString(testenv.Run(t, s.As(testenv.OwnerToken), "status").Stdout)
	})
}
