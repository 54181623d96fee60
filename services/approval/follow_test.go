package approval_test

import (
	"slices"
	"testing"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

func TestAFollowedSourcesUpdatesPassAfterTheirWait(t *testing.T) {
	t.Parallel()
	// No scheduled poll helps the rule along.
	s, r := testenv.Serve(t, testenv.Options{Config: "sources:\n  poll_interval: 1h\n"}), testenv.NewRepository(t)
	run := func(args []string, texts ...string) { s.Wants(0, args, texts...) }
	push := func(body, loudFields string) {
		r.Put("quiet", testenv.Skill("quiet", "", body))
		r.Put("loud", testenv.Skill("loud", loudFields, body))
		r.Commit()
	}
	push("Take notes.", "")
	run([]string{"source", "add", "up", r.FileURL(), "--follow", "1s"})
	run([]string{"list", "--status", "pending"}, "waits for a person: it is the first version")
	s.Approve("up/loud")
	s.Approve("up/quiet")
	run([]string{"grant", "up/quiet", "--host", "api.example.com"})

	push("Take short notes.", "allowed-tools: Bash(git push:*)")
	run([]string{"source", "pull"})
	s.Await("SkillApproved", 3)
	run([]string{"show", "up/quiet"}, "by follow:up (by rule: owner follows the source", "api.example.com")
	run([]string{"show", "up/loud"}, "waits for a person: it changes what an agent does unasked",
		"New since version 1: a change to what an agent does unasked")

	push("Take long notes.", "allowed-tools: Bash(git push:*)")
	run([]string{"source", "pull"})
	s.Kill()
	s.Start()
	var listed []int
	testenv.Eventually(t, "a digest of both updates", func() bool {
		listed = nil
		for _, e := range s.Events("UpdatesApproved") {
			for _, update := range e.Data.(*events.UpdatesApproved).Updates {
				listed = append(listed, update.Number)
			}
		}
		return len(listed) >= 2
	})
	if approvals := len(s.Events("SkillApproved")); approvals != 4 || !slices.Equal(listed, []int{2, 3}) {
		t.Errorf("%d approvals, and the digests list the versions %v", approvals, listed)
	}
}
