package pages_test

import (
	"strings"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

func auditTheActivity(b *browser) {
	t, s := b.serve(testenv.Options{})
	b.count(".bar a[href='/activity']", 0)
	s.NewToken("audit", api.Auditor, skill.Public)
	s.Submit(s.Agent(), testenv.Skill("notes", "", "Take notes."))
	d := testenv.Must(s.Owner().Show(t.Context(), "notes", ""))(t).Version.Decide(api.Reject)
	d.Reason = "<img src=x> is no text."
	testenv.Must(s.Owner().Decide(t.Context(), "notes", d))(t)

	b.navigate("/")
	b.click(".bar a[href='/activity']")
	b.wantText("#rows li", "owner signed in")
	b.wantText("#rows li", d.Reason)
	b.fill("[name=by]", "agent")
	b.waitFor("document.querySelectorAll('#rows li').length == 1")
	b.wantText("#rows li", "agent submitted")
	b.eval("fetchWithKey(document.querySelector('#exports a').href).then(r => r.text()).then(text => window.exported = text)")
	b.waitFor("window.exported")
	if text := b.eval("window.exported"); strings.Count(text, "\n") != 2 || !strings.Contains(text, "SkillCreated") {
		t.Errorf("the export of the filtered page is %q", text)
	}
}
