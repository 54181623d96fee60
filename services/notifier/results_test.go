package notifier

import (
	"crypto/rand"
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/config"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

func (w *world) activate(name, level string) {
	w.append(name, &events.SkillCreated{Digest: digest(1), Author: "agent", Agent: "agent", Manifest: events.Manifest{Ceiling: level}})
	w.append(name, &events.SkillScanned{Digest: digest(1), Rules: "first"})
	w.approve(name, 1)
}

// runSkill takes a run through the real rules, with no sandbox.
func (w *world) runSkill(name string, end api.Ending) {
	w.append(name, &events.TriggerFired{Digest: digest(1), Agent: "agent", By: "ada", Request: rand.Text(), ScheduledFor: time.Now()})
	var agent lifecycle.Principal
	var run api.Run
	w.Log.View(func(s *lifecycle.State) {
		agent = testenv.Must(s.Named("agent"))(w.t)
		run = testenv.Must(s.Runs(agent, name))(w.t)[0]
	})
	w.append(name, &events.RunStarted{Run: run.ID, Digest: run.Digest, Agent: "agent", Runner: "r", Deadline: time.Now().Add(time.Hour)})
	var output *events.Archive
	if end.Runner = "r"; end.Output != nil {
		output = new(testenv.Must(w.Archives.Put(w.t.Context(), end.Output))(w.t))
	}
	testenv.Must(w.Log.Append(w.t.Context(), name, func(s *lifecycle.State) (events.Data, error) {
		return s.Finish(agent, name, run.ID, end, output)
	}))(w.t)
}

func (w *world) awaitEmptyOutboxes() {
	testenv.Eventually(w.t, "every outbox to empty", func() bool {
		pending := 0
		for _, d := range w.destinations() {
			pending += d.Pending
		}
		return pending == 0
	})
}

func ntfyTitles(r *receiver) (all []string) {
	for _, got := range r.requests(200) {
		all = append(all, got.Header.Get("Title"))
	}
	return all
}

func TestTheSameFailureIsToldOnceAndSoIsRecovery(t *testing.T) {
	t.Parallel()
	w, chat, program := newWorld(t), newReceiver(t), newReceiver(t)
	w.activate("poll", "PUBLIC")
	failure := api.Ending{Outcome: events.Failed, Detail: "exit status 1"}
	w.open(false, to("ntfy", chat), to("webhook", program))
	// More than the state remembers, and all before any notifier runs.
	for range 25 {
		w.runSkill("poll", failure)
	}
	w.notify(to("ntfy", chat), to("webhook", program))
	w.notify(to("ntfy", chat), to("webhook", program))
	blocked := api.Ending{Outcome: events.Succeeded, Reach: events.Reach{BlockedHosts: []string{"api.example.com"}, RefusedTools: []string{"Bash"}}}
	for _, end := range []api.Ending{failure, blocked, blocked, {Outcome: events.Succeeded}, {Outcome: events.Succeeded}, failure} {
		w.awaitEmptyOutboxes()
		w.runSkill("poll", end)
	}
	w.awaitEmptyOutboxes()

	same(t, ntfyTitles(chat), []string{"A run of poll failed", "A run of poll was blocked", "A run of poll succeeded again", "A run of poll failed"})
	messages := chat.requests(200)
	for i, want := range []string{"not sandboxed", "blocked from api.example.com", "after 28 runs"} {
		if body := string(messages[i].body); !strings.Contains(body, want) {
			t.Errorf("%q is not in:\n%s", want, body)
		}
	}
	same(t, strings.Contains(string(messages[1].body), "refused the use of Bash"), true)
	same(t, messages[1].Header.Get("Click"), "https://skills.example.com/skills/poll/runs/"+logged[*events.RunFinished](w)[26].Run)
	same(t, len(program.requests(200)), 29)
}

func TestOutputGoesOnlyToDestinationsWithResultsUpToTheirLevel(t *testing.T) {
	t.Parallel()
	w, chat, program, others := newWorld(t), newReceiver(t), newReceiver(t), newReceiver(t)
	w.activate("diary", "CONFIDENTIAL")
	w.activate("tasks", "INTERNAL")
	n := w.open(false,
		config.Destination{Type: "slack", URL: chat.url(), Results: "internal", Events: config.List{"SkillRevoked"}},
		config.Destination{Type: "webhook", URL: program.url(), Results: "INTERNAL"},
		to("webhook", others, "RunFinished"), to("slack", others, "RunFinished"))
	w.runSkill("diary", api.Ending{Outcome: events.Failed, Output: []byte("words of the diary")})
	for i := range 5 {
		w.runSkill("tasks", api.Ending{Outcome: events.Succeeded, Output: fmt.Appendf(nil, "\x1b[1mwords\x1b[0m %d", i)})
	}
	w.run(n)
	w.awaitEmptyOutboxes()

	var inChat, inProgram []string
	for _, got := range chat.requests(200) {
		inChat = append(inChat, strings.TrimPrefix(decode[slackMessage](got).Blocks[3].Text.Text, "Output:\n"))
	}
	for _, got := range program.requests(200) {
		inProgram = append(inProgram, decode[struct{ Data struct{ Output string } }](got).Data.Output)
	}
	want := []string{"words 0", "words 1", "words 2", "words 3", "words 4"}
	same(t, inChat, want)
	same(t, inProgram, append([]string{""}, want...))
	for _, got := range others.await(200, 7) {
		same(t, strings.Contains(string(got.body), "words"), false)
	}
}

func TestOutputIsInertAndFits(t *testing.T) {
	for outcome, kept := range map[events.Outcome]string{events.Succeeded: "the start", events.Failed: "the end"} {
		m := messageOf(notice{Event: events.New("id", "tasks", 1, time.Now(), &events.RunFinished{Outcome: outcome})}, "https://skills.example.com")
		m.output = "the start\n" + strings.Repeat(markup+" http://192.0.2.1 costs 3.50 é&\n", 900) + "the end"
		slack := decode[slackMessage](sent(t, config.Destination{Type: "slack"}, m)).Blocks[3].Text
		discord := decode[discordMessage](sent(t, config.Destination{Type: "discord"}, m)).Embeds[0].Description
		ntfy := string(sent(t, config.Destination{Type: "ntfy"}, m).body)
		for text, limit := range map[string]int{slack.Text: 3000, discord: 4096, ntfy: 3000, m.outputSection(api.MaxOutput): api.MaxOutput} {
			if len(text) > limit || !utf8.ValidString(text) || !strings.Contains(text, kept) || !strings.Contains(text, "costs 3.50") {
				t.Errorf("%s, in %d bytes:\n%s", outcome, limit, text)
			}
			for _, link := range []string{"://", "lure.example", "192.0.2.1"} {
				same(t, strings.Contains(text, link), false)
			}
		}
		same(t, slack.Type == "plain_text" && !strings.ContainsAny(slack.Text, "<>"), true)
		same(t, strings.Count(discord, "`"), 6)
	}
}
