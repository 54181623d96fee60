package gateway_test

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

func TestAnAuditorReadsAndExportsTheActivity(t *testing.T) {
	t.Parallel()
	ctx, s := t.Context(), testenv.Serve(t, testenv.Options{})
	auditor := client.New(s.URL, s.NewToken("audit", api.Auditor, skill.Public))
	const reason = "=1+1;@SUM(A1)\r\n\"hunter2\", \x1b[2J\u009b\u202e\U000e0041"
	s.Activate("notes", "Take notes.")
	d := testenv.Must(s.Owner().Show(ctx, "notes", ""))(t).Version.Decide(api.Revoke)
	d.Reason = reason
	testenv.Must(s.Owner().Decide(ctx, "notes", d))(t)

	want := func(q api.ActivityQuery, want ...string) {
		t.Helper()
		var got []string
		for q.Limit = 2; ; {
			page := testenv.Must(auditor.Activity(ctx, q))(t)
			for _, a := range page.Activity {
				got = append(got, a.By+" "+a.Action)
			}
			if q.Before = page.Next; q.Before == 0 {
				break
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%+v lists %q, want %q", q, got, want)
		}
	}
	export := func(q api.ActivityQuery, format api.ExportFormat) string {
		body := testenv.Must(auditor.ExportActivity(ctx, q, format))(t)
		defer body.Close()
		return string(testenv.Must(io.ReadAll(body))(t))
	}
	notes := api.ActivityQuery{Skill: "notes"}
	want(notes, "owner revoked", "owner approved", "agent submitted")
	want(api.ActivityQuery{By: "owner"}, "owner revoked", "owner approved", "owner created the token")
	want(api.ActivityQuery{By: "nobody"})
	approved := s.Events("SkillApproved")[0].Time
	instant := approved.Format(time.RFC3339Nano)
	want(api.ActivityQuery{From: instant, To: instant}, "owner approved")
	want(api.ActivityQuery{To: approved.AddDate(0, 0, -2).Format(time.DateOnly)})

	rows := testenv.Must(csv.NewReader(strings.NewReader(export(notes, api.ExportCSV))).ReadAll())(t)
	if got := rows[len(rows)-1][9]; len(rows) != 4 || got != `'=1+1;'@SUM(A1)<U+000D><U+000A>"hunter2", <U+001B>[2J<U+009B><U+202E><U+E0041>` {
		t.Errorf("the CSV is %q", rows)
	}
	var records []api.Activity
	text := export(notes, api.ExportJSON)
	if err := json.Unmarshal([]byte(text), &records); err != nil || len(records) != 3 || records[2].Note != reason || skill.EscapeBlock(text) != text {
		t.Errorf("the JSON is %q: %v", text, err)
	}

	wantRefusal := func(c *client.Client, q api.ActivityQuery, code api.Code) {
		_, listErr := c.Activity(ctx, q)
		_, exportErr := c.ExportActivity(ctx, q, api.ExportCSV)
		if api.CodeOf(listErr) != code || api.CodeOf(exportErr) != code {
			t.Errorf("%+v gave %v and %v, want %s", q, listErr, exportErr, code)
		}
	}
	wantRefusal(s.Agent(), notes, api.Forbidden)
	wantRefusal(auditor, api.ActivityQuery{From: "yesterday"}, api.Invalid)
	wantRefusal(auditor, api.ActivityQuery{From: "2026-03-02", To: "2026-03-01"}, api.Invalid)
	var streamed []string
	for e, err := range auditor.Events(ctx, 0, false) {
		streamed = append(streamed, testenv.Must(e, err)(t).Data.Name())
	}
	if !slices.Contains(streamed, "TeamTokenCreated") {
		t.Errorf("an auditor's stream has no credential: %v", streamed)
	}

	// A few events are read one by one, and many in one pass.
	testenv.Must(s.Owner().Erase(ctx, "notes", api.Erasure{Reason: "It held a password."}))(t)
	want(notes, "owner erased", "owner revoked", "owner approved", "agent submitted")
	few := export(notes, api.ExportCSV)
	const changes = 220
	for i := range changes {
		testenv.Must(s.Owner().CreateToken(ctx, api.TokenRequest{Name: fmt.Sprint("agent-", i), Role: api.Agent}))(t)
	}
	many := export(api.ActivityQuery{}, api.ExportCSV)
	for _, text := range []string{few, many} {
		if strings.Contains(text, "hunter2") || !strings.Contains(text, "its text was erased") || !strings.Contains(text, "It held a password.") {
			t.Errorf("after the erasure, the export is %.2000s", text)
		}
	}
	if n := strings.Count(many, "created the token,,,agent-"); n != changes {
		t.Errorf("the export has %d of %d tokens", n, changes)
	}
}
