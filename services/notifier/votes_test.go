package notifier

import (
	"strings"
	"testing"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/services/internal/config"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
)

func TestADraftThatWaitsForASecondPersonSaysSo(t *testing.T) {
	t.Parallel()
	w, chat := newWorld(t), newReceiver(t)
	w.notify(config.Destination{Type: "webhook", URL: chat.url()})
	w.append(events.Server, &events.ApprovalConfigured{Approvers: events.TwoApprovers})
	w.draft("notes", 1)
	same(t, strings.Contains(string(chat.await(200, 1)[0].body), "Too few people are eligible"), true)

	w.append(events.Server, &events.TokenCreated{Token: "ada", Role: "owner", Ceiling: "PUBLIC"})
	var scan string
	w.Log.View(func(s *lifecycle.State) { scan = s.Skill("notes").Newest.Scan })
	w.append("notes", &events.VoteCast{
		Decision: events.Decision{ID: "first", Digest: digest(1), By: "ada"}, Verb: "approve", Scan: scan, Note: "Looks fine.",
	})
	got := chat.await(200, 2)[1]
	same(t, titles([]request{got}), []string{"notes waits for a second person"})
	same(t, strings.Contains(string(got.body), "Note: Looks fine.") && !strings.Contains(string(got.body), "Too few"), true)
}
