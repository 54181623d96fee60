package lifecycle_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
)

// run carries out the next scheduled run in a sandbox.
func (j job) run(t *testing.T, end api.Ending) api.Run {
	t.Helper()
	j.pass(time.Minute, time.Minute)
	id := j.runs()[0].ID
	if _, err := j.on("job")(j.Claim(highAgent, "job", id, api.Claim{Runner: "a", Seconds: 600, Sandboxed: true}, j.now)); err != nil {
		t.Fatal(err)
	}
	end.Runner = "a"
	if _, err := j.on("job")(j.Finish(highAgent, "job", id, end, nil)); err != nil {
		t.Fatal(err)
	}
	return j.runs()[0]
}

func TestReachIsBoundedAndCleaned(t *testing.T) {
	var many []string
	for i := range 500 {
		many = append(many, fmt.Sprintf("h%d.example.com", i))
	}
	run := newJob("* * * * *").run(t, api.Ending{Outcome: events.Succeeded, Reach: events.Reach{
		ReachedHosts: many,
		BlockedHosts: []string{
			"API.Example.com:443", "api.example.com", "[::1]:80", "bücher.example",
			"*.example.com", "<b>x", "fe80::1%<b>", strings.Repeat("a.", 200) + "com",
		},
		RefusedTools: []string{"Bash\x1b[2J\n" + strings.Repeat("é", 500), "Write", ""},
	}})
	if want := []string{events.Unreadable, "::1", "api.example.com", "xn--bcher-kva.example"}; !slices.Equal(run.BlockedHosts, want) {
		t.Errorf("blocked hosts are %q, want %q", run.BlockedHosts, want)
	}
	if len(run.ReachedHosts) != events.MaxReach || !run.Sandboxed {
		t.Errorf("%d reached hosts were kept, and sandboxed is %v", len(run.ReachedHosts), run.Sandboxed)
	}
	if tools := strings.Join(run.RefusedTools, ","); len(run.RefusedTools) != 3 || len(tools) > 200 || strings.ContainsAny(tools, "\x1b\n") {
		t.Errorf("refused tools are %q", run.RefusedTools)
	}
}

func TestAllowingLoopbackOpensOnlyTheRefusedPort(t *testing.T) {
	j := newJob("* * * * *")
	run := j.run(t, api.Ending{Outcome: events.Succeeded, Reach: events.Reach{
		BlockedHosts: []string{"127.0.0.1:5432", "http://127.0.0.1/tasks", "[::1]:8080", "api.example.com:8443"},
	}})
	allowance := lifecycle.Allowance{Skill: "job", Run: run.ID, Digest: run.Digest, Host: "127.0.0.1", Revision: j.Head("job").Revision}
	if _, err := j.Allow(theOwner, allowance, j.now); api.CodeOf(err) != api.Invalid {
		t.Errorf("allowing every port gave %v", err)
	}
	allowance.Host = "127.0.0.1:5432"
	d, err := j.Allow(theOwner, allowance, j.now)
	if err != nil {
		t.Fatal(err)
	}
	_, _ = j.on("job")(j.Decide(theOwner, "job", d))
	granted := map[string]bool{}
	hosts, _ := j.BlockedHosts(theOwner, "job", run.ID, j.now)
	for _, host := range hosts {
		granted[host.Host] = host.Granted
	}
	if want := (map[string]bool{"127.0.0.1:5432": true, "127.0.0.1:80": false, "[::1]:8080": false, "api.example.com": false}); !maps.Equal(granted, want) {
		t.Errorf("granted: %v, want %v", granted, want)
	}
}

func TestEveryRunHasAListOfBlockedHosts(t *testing.T) {
	j := newJob("* * * * *")
	j.run(t, api.Ending{Outcome: events.Succeeded})
	j.pass(time.Minute, time.Minute)
	text, err := json.Marshal(j.runs())
	if err != nil {
		t.Fatal(err)
	}
	if strings.Count(string(text), `"blocked_hosts":[]`) != 2 {
		t.Errorf("a finished and a waiting run are %s", text)
	}
}
