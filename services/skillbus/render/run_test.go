package render_test

import (
	"testing"
	"time"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/skillbus/render"
)

func TestRunStatusHidesNothing(t *testing.T) {
	for want, run := range map[string]api.Run{
		"waiting; 2 earlier times were missed":    {Status: api.RunWaiting, Missed: 2},
		"skipped; 1 earlier time was skipped too": {Status: api.RunSkipped, Skipped: 1},
		"running; not sandboxed":                  {Status: api.RunRunning, Started: time.Now()},
		"blocked; blocked from api.example.com":   {Status: api.RunSucceeded, BlockedHosts: []string{"api.example.com"}},
		"blocked; refused the use of Bash":        {Status: api.RunSucceeded, RefusedTools: []string{"Bash"}},
	} {
		if got := render.RunStatus(run); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
