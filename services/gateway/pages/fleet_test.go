package pages_test

import (
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

func followARevocation(b *browser) {
	t, s := b.serve(testenv.Options{})
	s.Activate("notes", "Take notes.")
	notes := []api.Held{{Name: "notes", Digest: testenv.Must(s.Agent().Grant(t.Context(), "notes"))(t).Digest}}
	const markup = "<img src=x id=planted>"
	report := func(host string, held []api.Held) {
		testenv.Must(s.Agent().Report(t.Context(), api.Report{
			Host: host, Folder: markup, Skills: held, CountsLoads: true, Ungated: []api.UngatedItem{{Kind: markup, Name: markup, Program: markup}},
		}))(t)
	}
	report(markup, notes)
	b.navigate("/fleet")
	b.wantText("#fleet h2", "Skills") // The only machine is shown in full.
	b.wantText(".machines", markup)
	b.count("#planted", 0)
	b.click("a[href='/fleet/use']")
	b.wantText(".machines .badge", "unused")

	report("desk", notes)
	s.Revoke("notes")
	report(markup, nil)
	b.navigate("/skills/notes")
	b.wantText("#confirmation", "1 machine has yet to confirm")
	b.wantText("#machines .machines", "desk")
	report("desk", nil)
	b.wantText("#confirmation.good", "has confirmed the revocation (2)")

	testenv.Must(s.Agent().Delivery(t.Context(), ""))(t)
	b.navigate("/fleet?only=silent")
	b.click(".machines a")
	b.eval("window.confirm = () => true")
	b.click("#forget")
	b.wantText("[role=status]", "forgotten")
	b.count(".machines li", 2)
}
