package pages_test

import (
	"slices"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

func chooseFromTheCatalogue(b *browser) {
	t, s := b.serve(testenv.Options{})
	laptop := client.New(s.URL, s.NewToken("laptop", api.Agent, skill.Public))
	s.Activate("notes", "Take notes.")
	s.Submit(s.Agent(), testenv.Skill("payroll", "classification_ceiling: INTERNAL", "Pay."))
	s.Approve("payroll")
	b.navigate("/skills/notes")
	b.count(".bar a[href='/catalog']", 0)
	b.click("#publish")
	b.wantText("#publish", "Unpublish")
	testenv.Must(s.Owner().Publish(t.Context(), "payroll", api.Publication{Published: true}))(t)

	b.click(".bar a[href='/catalog']")
	b.wantText("#total", "2 skills")
	b.count("#rows button", 0)
	b.fill("[name=agent]", "For laptop")
	b.wantText("#total", "1 skill")
	b.click("#skill-notes button")
	b.wantText("#skill-notes", "Remove")
	received := testenv.Must(laptop.Delivery(t.Context(), ""))(t).Active
	if !slices.ContainsFunc(received, func(d api.Delivered) bool { return d.Name == "notes" }) {
		t.Errorf("the agent receives %v", received)
	}
	b.click("#skill-notes button")
	b.wantText("#skill-notes", "Add")

	b.click(".bar button")
	b.waitFor("document.querySelector('#token')")
	member := s.NewToken("mia", api.Member, skill.Public)
	b.signIn("/catalog", member)
	b.wantText("#rows", "notes")
	b.count("#rows li", 1)
	b.count("#rows a, #rows button, [name=agent]", 0)
	testenv.Must(client.New(s.URL, member).CreateToken(t.Context(), api.TokenRequest{Name: "mia-laptop", Role: api.Agent}))(t)
	b.navigate("/catalog")
	b.count("[name=agent] option", 1)
	b.click("#skill-notes button")
	b.wantText("#skill-notes", "Remove")
}
