package pages

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/policy"
	"github.com/skillbus/skillbus/services/internal/app"
)

func (s *site) decide(v request) error {
	d := api.Decision{
		ID: v.param("id") + "-" + v.param("verb"), Verb: api.Verb(v.param("verb")), Digest: v.param("digest"), Scan: v.param("scan"),
		Accept: v.r.PostForm["accept"], Rollback: v.param("rollback") != "",
		Reason: v.text("reason"), Note: strings.TrimSpace(v.param("note")),
	}
	if d.Verb == api.Approve || d.Verb == api.ChangeGrant {
		d.Add, d.Remove = grantEdits(v.r.PostForm)
		if voter := v.param("with"); voter != "" {
			if err := v.takeVotedGrant(&d, voter); err != nil {
				return err
			}
		}
		if len(d.Add)+len(d.Remove) > 0 || d.Note != "" {
			// The same form, sent again with other edits, is no repeat.
			d.ID += "-" + app.HashSecret(fmt.Sprint(d.Add, d.Remove, d.Note))[:12]
		}
		// Revision 0 would skip the check that the page is not stale.
		d.Revision, _ = strconv.Atoi(v.param("revision"))
		if d.Revision == 0 {
			return api.Refuse(api.Invalid, "the form does not say which state of the skill it showed; load the page again")
		}
	}
	result, err := v.Decide(v.r.Context(), v.r.PathValue("name"), d)
	if result.AwaitsSecond {
		return v.backToSkill(err, "vote")
	}
	if decided, _ := v.Summary(v.r.PathValue("name"), d.Digest); err == nil && !decided.Scanned {
		// Opening the version would start the scan that rejecting it has just ended.
		return v.redirectWith("/", outcome{string(d.Verb), v.r.PathValue("name"), d.Digest})
	}
	return v.backToSkill(err, string(d.Verb))
}

// takeVotedGrant has d ask for the grant that another has voted for. A later vote
// changes the revision, so d gets the grant that the page showed or is refused.
func (v request) takeVotedGrant(d *api.Decision, voter string) error {
	detail, err := v.Show(v.r.Context(), v.r.PathValue("name"), d.Digest)
	if err != nil {
		return err
	}
	for _, vote := range detail.VersionVotes() {
		if vote.By == voter {
			d.Verb, d.Add, d.Remove = vote.Verb, policy.Without(vote.Grant, detail.Grant), policy.Without(detail.Grant, vote.Grant)
			return nil
		}
	}
	return api.Refuse(api.Conflict, "this page is stale: that approval no longer waits for a second person; load the page again")
}

func (s *site) share(v request) error {
	_, err := v.Share(v.r.Context(), v.r.PathValue("name"), api.Sharing{Shared: v.param("shared") == "true"})
	return v.backToSkill(err, "share")
}

func (s *site) assign(v request) error {
	_, err := v.Assign(v.r.Context(), v.r.PathValue("name"), api.Assignment{Agent: v.param("agent")})
	return v.backToSkill(err, "assign")
}

// backToSkill redirects to the version that the form was on, with a
// confirmation, unless the action failed.
func (v request) backToSkill(err error, done string) error {
	if err != nil {
		return err
	}
	name, digest := v.r.PathValue("name"), v.param("digest")
	return v.redirectWith(versionLink(name, digest), outcome{done, name, digest})
}

func (s *site) resume(v request) error {
	if err := v.Resume(v.r.Context()); err != nil {
		return err
	}
	return v.redirectWith("/", outcome{Kind: "resume"})
}
