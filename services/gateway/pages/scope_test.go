package pages_test

import (
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

func decideInAScope(b *browser) {
	t, s := b.serve(testenv.Options{})
	submit := func(body, base string) string {
		options := api.SubmitOptions{Wait: true, Scope: "shop", Base: base}
		return testenv.Must(s.Agent().Submit(t.Context(), testenv.Skill("deploy", "", body), options))(t).Digest
	}
	first := submit("One.", "")
	b.navigate("/")
	b.click("#rows .title a")
	b.wantText("h1", "shop/deploy")
	b.click("#approve button")
	b.wantText("h1", "active")
	b.click("#run-now")
	b.wantText("#run", "asked for by owner")

	submit("Two.", "")
	s.Approve("deploy")
	submit("One, edited. See [notes](../notes.md).", first)
	b.navigate("/skills/deploy")
	b.wantText("#undoes", "undoes what version 2 changed")
	b.wantText("#install-warnings", "is outside the skill's folder")
	b.click("#files .views a")
	b.wantText("h1.path", "SKILL.md")
}
