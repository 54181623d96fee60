package pages_test

import (
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

func reviewWithALowCeiling(b *browser) {
	_, s := b.serve(testenv.Options{Config: "user_ceiling: CONFIDENTIAL"})
	s.Submit(s.Agent(), testenv.Skill("payroll", "classification_ceiling: CONFIDENTIAL\n", "Sum it up."))
	s.Approve("payroll")
	s.Submit(s.Agent(), testenv.Skill("payroll", "classification_ceiling: PUBLIC\n", "Sum it up again."))
	b.click(".bar form button")
	b.wantText("#token", "")
	b.signIn("/skills/payroll", s.NewToken("junior", api.Owner, skill.Public))
	b.wantText("#forbidden", "above your ceiling PUBLIC")
	b.count("main form", 0)
	b.navigate("/")
	b.count("[name=draft]", 0)
	b.navigate("/tokens")
	b.wantText("#replace", "")
	b.count("form[action$=revoke], #create-subscriber", 0)
}

func revokeTokensInThePages(b *browser) {
	t, s := b.serve(testenv.Options{})
	first := client.New(s.URL, s.NewToken("first", api.Owner, skill.Public))
	builder := testenv.Must(first.CreateToken(t.Context(), api.TokenRequest{Name: "builder", Role: api.Agent}))(t)
	s.Submit(client.New(s.URL, builder.Secret), testenv.Skill("notes", "classification_ceiling: PUBLIC\ntriggers: [{cron: \"0 9 * * *\"}]\n", "Sum it up."))
	s.Approve("notes")
	revoke := func(name string) {
		b.eval("window.confirm = () => true")
		b.click("form[action='/tokens/" + name + "/revoke'] button")
	}

	b.navigate("/tokens")
	revoke("first")
	b.wantText("#still-work", "builder (agent)")
	b.wantText(".list", "let in by first, who is revoked")

	b.eval("delete tokens.dataset.refresh") // The click comes before the list has heard.
	testenv.Must(s.Owner().RevokeToken(t.Context(), "builder"))(t)
	renewed := client.New(s.URL, s.NewToken("builder", api.Agent, skill.Public))
	revoke("builder")
	b.wantText("main", "has a newer token")
	testenv.Must(renewed.Me(t.Context()))(t)

	testenv.Must(s.Owner().RevokeToken(t.Context(), "builder"))(t)
	b.navigate("/skills/notes")
	b.wantText("#unassigned", "its triggers wake nobody")
	b.count("#run-now", 0)
	b.navigate("/schedule")
	b.wantText(".history", "wakes nobody")
}

func meetATeamOnlyOnceThereIsOne(b *browser) {
	t, s := b.serve(testenv.Options{})
	s.Activate("notes", "Take notes.")
	s.Activate("old", "Lie in a folder that has never reported.")
	s.Revoke("old")
	b.navigate("/skills/old")
	b.wantText("#confirmation", "no machine is known")

	report := func(held ...api.Held) {
		testenv.Must(s.Agent().Report(t.Context(), api.Report{Host: "laptop", Folder: "/skills", Skills: held}))(t)
	}
	report(api.Held{Name: "notes", Digest: testenv.Must(s.Agent().Grant(t.Context(), "notes"))(t).Digest})
	const ofATeam = "[href='#machines'], #machines, #audience section, .bar [href='/fleet'], .bar [href='/activity'], " +
		"option:is([value=member], [value=reviewer], [value=auditor])"
	for _, path := range []string{"/tokens", "/skills/notes"} {
		b.navigate(path)
		b.count(ofATeam, 0)
	}

	s.Revoke("notes")
	b.navigate("/skills/notes")
	b.wantText("#confirmation", "1 machine has yet to confirm")
	report()
	b.waitFor("!one('#machines')")

	s.NewToken("second", api.Owner, skill.Public)
	b.navigate("/tokens")
	b.count(ofATeam, 5)
}
