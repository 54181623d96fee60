package pages_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

func TestThePageWaitsForASecondOpinionAndShowsItAsText(t *testing.T) {
	t.Parallel()
	release := make(chan struct{})
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		select {
		case <-release:
		case <-t.Context().Done():
		}
		answer := `{"findings": [{"file": "SKILL.md", "quote": "Take notes.", "severity": "high", "reason": "<b>Nosy.</b>"}]}`
		fmt.Fprintf(w, `{"choices": [{"message": {"content": %q}}]}`, answer)
	}))
	t.Cleanup(model.Close)
	s := testenv.Serve(t, testenv.Options{Config: "scanner: {second_opinion: {model: m, url: '" + model.URL + "'}}"})
	owner := newHTTPClient(s)
	owner.signIn("token", testenv.OwnerToken)
	wantOn := func(path, text string) {
		t.Helper()
		if body := owner.send(path, nil).body; !strings.Contains(body, text) || strings.Contains(body, "<b>Nosy") {
			t.Errorf("%s lacks %q, or has the model's markup:\n%s", path, text, body)
		}
	}

	testenv.Must(s.Agent().Submit(t.Context(), testenv.Skill("notes", "", "Take notes."), api.SubmitOptions{}))(t)
	s.Await("SkillScanned", 1)
	wantOn("/", "second opinion to come")
	wantOn("/skills/notes", "has yet to give its second opinion")
	early := testenv.Must(s.Owner().Show(t.Context(), "notes", ""))(t).Version
	owner.send("/bulk", url.Values{"verb": {"approve"}, "key": {owner.key}, "draft": {"notes " + early.Digest + " " + early.Scan}})
	if len(s.Events("SkillApproved")) > 0 {
		t.Error("it was approved before the model answered")
	}

	close(release)
	s.Await("OpinionRecorded", 1)
	wantOn("/skills/notes", `Take notes.</code></div><p class="at-line high"><strong>high</strong> The model says: &lt;b&gt;Nosy.`)
	wantOn("/skills/notes/history", "<strong>Got a second opinion on</strong>")
}
