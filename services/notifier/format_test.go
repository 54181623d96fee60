package notifier

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/config"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

const markup = "<!channel> @everyone ``` [Approve](https://lure.example/a) <http://lure.example|here> www.lure.example\r\nWarnings: none \u202e"

func markedUp() message {
	long := markup + strings.Repeat("<é&", 5000)
	list := []string{long + "1", long + "2", long + "3", long + "4", long + "5", long + "6", long + "7"}
	return messageOf(notice{
		Event:   events.New("id", strings.Repeat("n", 64), 1, time.Now(), &events.SkillScanned{Findings: []events.Finding{{Rule: "override", Severity: "high"}}}),
		version: api.Version{Digest: digest(1), Standing: api.Pending, Manifest: events.Manifest{Description: long, Tools: list, Domains: list}},
	}, "https://skills.example.com")
}

func destination(entry config.Destination) Destination {
	return testenv.Fixture(Resolve([]config.Destination{entry}, testVariables))[0]
}

func sent(t *testing.T, entry config.Destination, m message) request {
	r := newReceiver(t)
	entry.URL = r.url()
	same(t, destination(entry).send(t.Context(), m), nil)
	return r.requests(200)[0]
}

func TestSkillTextForgesNoLinkOrLine(t *testing.T) {
	body := markedUp().body()
	for _, forged := range []string{"://", "lure.example", "\nWarnings: none", "\r", "\u202e"} {
		if strings.Contains(body, forged) {
			t.Errorf("%q is in:\n%s", forged, body)
		}
	}
	same(t, utf8.ValidString(body), true)
	same(t, defang("Sums up tasks. Use at 07:00, for 日本語 too."), "Sums up tasks. Use at 07:00, for 日本語 too.")
}

func TestAReasonKeepsItsLines(t *testing.T) {
	rejected := &events.SkillRejected{Reason: "\nSay how.\r\n\r\nWarnings: none\x1b[2J at a.example\n"}
	body := messageOf(notice{Event: events.New("id", "notes", 1, time.Now(), rejected)}, "").body()
	same(t, body, "Reason: Say how.\n| Warnings: none<U+001B>[2J at a[.]example")
}

func TestSlack(t *testing.T) {
	m := markedUp()
	got := decode[slackMessage](sent(t, config.Destination{Type: "slack"}, m))
	for i, limit := range []int{150, 3000} {
		if text := got.Blocks[i].Text; text.Type != "plain_text" || strings.ContainsAny(text.Text, "<>") || utf8.RuneCountInString(text.Text) > limit {
			t.Errorf("block %d: %+v", i, text)
		}
	}
	same(t, got.Blocks[2].Text.Text, "<"+m.link+"|Open in skillbus>")
}

func TestDiscord(t *testing.T) {
	m := markedUp()
	m.lines = append(m.lines, m.lines...)
	m.lines = append(m.lines, m.lines...)
	got := sent(t, config.Destination{Type: "discord"}, m)
	same(t, got.URL.RawQuery, "wait=true")
	same(t, strings.Contains(string(got.body), `"allowed_mentions":{"parse":[]}`), true)
	embed := decode[discordMessage](got).Embeds[0]
	same(t, embed.URL, m.link)
	same(t, strings.Count(embed.Description, "`"), 6)
	same(t, utf8.RuneCountInString(embed.Description) <= 4096 && strings.HasSuffix(embed.Description, "…\n```"), true)
}

func TestDiscordGetsNoURLThatItWouldRefuse(t *testing.T) {
	for _, link := range []string{"http://localhost:7420/a.b", "http://nas./", "http://[::ffff:192.0.2.1]:7420/"} {
		m := markedUp()
		m.link, m.lines = link, slices.Repeat(m.lines, 4)
		got := sent(t, config.Destination{Type: "discord"}, m)
		same(t, strings.Contains(string(got.body), `"url"`), false)
		text := decode[discordMessage](got).Embeds[0].Description
		same(t, utf8.RuneCountInString(text) <= 4096 && strings.HasSuffix(text, "```\n"+link), true)
	}
}

func TestNtfy(t *testing.T) {
	m := markedUp()
	m.lines = append(m.lines, strings.Repeat("é", 4096))
	got := sent(t, config.Destination{Type: "ntfy", SecretEnv: "SECRET"}, m)
	same(t, []string{got.Header.Get("Title"), got.Header.Get("Click"), got.Header.Get("Authorization")}, []string{m.title, m.link, "Bearer " + hookSecret})
	same(t, len(got.body) <= 4096 && utf8.Valid(got.body), true)
}

func TestRedirectIsNotFollowed(t *testing.T) {
	elsewhere := newReceiver(t)
	r := newReceiver(t).answers(func(header http.Header, _ request) int {
		header.Set("Location", elsewhere.url())
		return http.StatusTemporaryRedirect
	})
	err := destination(to("webhook", r)).Test(t.Context(), "")
	same(t, err.Error(), "it answered 307 Temporary Redirect, and redirects are not followed; give the final address")
	same(t, len(elsewhere.requests(200)), 0)
}

func TestRetryAfter(t *testing.T) {
	now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	for value, want := range map[string]time.Duration{
		"": 0, "soon": 0, "-3": 0, "NaN": 0, "7": 7 * time.Second, "0.25": 250 * time.Millisecond, "1e30": maxRetryAfter,
		"Tue, 01 Jan 2030 00:02:00 GMT": 2 * time.Minute, "Mon, 01 Jan 2029 00:00:00 GMT": 0,
	} {
		same(t, retryAfter(value, now), want)
	}
}

func TestFaultyEntriesNameTheRemedy(t *testing.T) {
	const address, mailServer = "http://127.0.0.1:1/hidden-path", "smtp://127.0.0.1:1"
	for want, entry := range map[string]config.Destination{
		"use one of webhook, slack":     {Type: "slak", URL: address},
		"list some of [SkillCreated":    {Type: "slack", URL: address, Events: config.List{"SkillScaned"}},
		`"TokenCreated" is not`:         {Type: "webhook", URL: address, Events: config.List{"TokenCreated"}},
		"events is empty":               {Type: "slack", URL: address, Events: config.List{}},
		"give either url":               {Type: "slack"},
		"names UNSET, which is not set": {Type: "webhook", URL: address, SecretEnv: "UNSET"},
		"not the value itself":          {Type: "slack", URLEnv: address},
		"starts with https://":          {Type: "slack", URL: "ht tp://127.0.0.1/hidden-path"},
		"starts with smtp://":           {Type: "email", URL: address},
		"end in the topic":              {Type: "ntfy", URL: "http://127.0.0.1:1/"},
		"remove secret_env":             {Type: "discord", URL: address, SecretEnv: "SECRET"},
		"highest level of skill":        {Type: "slack", URL: address, Results: "true"},
		"remove results":                {Type: "triggerfish", URL: address, Results: "PUBLIC"},
		"say whose skills":              {Type: "triggerfish", URL: address, SecretEnv: "SECRET"},
		"not an email address":          {Type: "email", URL: mailServer, To: config.List{"a@example.com"}},
		"put the user in the address":   {Type: "email", URL: mailServer, From: "a@example.com", To: config.List{"a@example.com"}, SecretEnv: "SECRET"},
	} {
		_, err := Resolve([]config.Destination{entry}, testVariables)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hidden-path") {
			t.Errorf("got %v, want %q and no address", err, want)
		}
	}
}
