package pages_test

import (
	"strings"
	"testing"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

func TestThePagesAndTheTerminalAgreeOnTheStatus(t *testing.T) {
	t.Parallel()
	s := testenv.Serve(t, testenv.Options{})
	owner := newHTTPClient(s)
	owner.signIn("token", testenv.OwnerToken)
	page := func(path string, wants ...string) {
		t.Helper()
		body := owner.send(path, nil).body
		for _, want := range wants {
			if want, unwanted := strings.CutPrefix(want, "!"); strings.Contains(body, want) == unwanted {
				t.Errorf("%s: want %q to be there: %v", path, want, !unwanted)
			}
		}
	}
	// is holds every view of the skill to one status and version.
	is := func(status api.Status, tab, digest string, remarks ...string) {
		t.Helper()
		s.Wants(0, []string{"list"}, append(remarks, string(status), api.ShortDigest(digest))...)
		s.Wants(0, []string{"show", "job"}, append(remarks, "job "+string(status), digest)...)
		s.Wants(0, []string{"list", "--json"}, `"status": "`+string(status), `"digest": "`+digest)
		page("/?status="+tab, strings.TrimPrefix(digest, "sha256:"))
		page("/skills/job", `<code title="`+digest)
	}
	submit := func(frontmatter, body string) string {
		return s.Submit(s.Agent(), testenv.Skill("job", frontmatter, body)).Digest
	}

	one := submit("", "One.")
	s.Approve("job")
	two := submit("", "Two.")
	is(api.PendingApproval, "pending", two, api.ShortDigest(one)+" is active")
	s.Approve("job")
	s.RollBack("job", one)
	is(api.Approved, "approved", one)

	three := submit("", testenv.Flagged)
	s.Wants(0, []string{"reject", "job", "--reason", "Too bossy.\r\njob APPROVED\x1b[2J\r!"})
	is(api.Approved, "approved", one, "was rejected: Too bossy.")
	s.Wants(0, []string{"show", "job"}, "Too bossy.\n    | job APPROVED<U+001B>[2J<U+000D>!\n")
	s.Wants(0, []string{"list"}, "Too bossy. | job APPROVED<U+001B>[2J<U+000D>!\n")
	page("/?status=approved", "update rejected")
	page("/skills/job", "Its update was rejected")
	s.Wants(0, []string{"show", "job", "--digest", three}, "That is version 1. Below is version 3, which is rejected.")

	s.Revoke("job")
	is(api.Rejected, "rejected", one, "revoked")
	page("/?status=approved", "None so far")

	s.RollBack("job", one)
	s.NewToken("intern", api.Agent, skill.Public)
	four := submit("classification_ceiling: INTERNAL", "Four.")
	testenv.Must(s.Owner().Assign(t.Context(), "job", "intern"))(t)
	page("/", "above an agent", "Open it to decide")
	page("/skills/job", "It loses the version it had", "!goes to")
	s.Approve("job")
	is(api.Approved, "approved", four, "above the ceiling of intern")
	page("/?status=approved", "above the ceiling of intern")
	page("/skills/job", "intern does not get this version")
}
