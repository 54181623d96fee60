package pages

import (
	"crypto/hmac"
	"fmt"
	"slices"
	"strings"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/policy"
	"github.com/skillbus/skillbus/services/internal/review"
)

// outcome is what a form has just done. It travels in the next page's address, signed for
// the session so that no link can claim one. It holds no words: those come from the state
// each time that the page is made, and there are none once it no longer stands.
type outcome struct {
	Kind string
	// Subject is the name of a skill, a source or a token, or a machine's ID.
	Subject string
	// Object is the skill's digest, or the host that it was allowed.
	Object string
}

// redirectWith sends the browser to a page that says what was done.
func (v request) redirectWith(to string, o outcome) error {
	separator := "?"
	if strings.Contains(to, "?") {
		separator = "&"
	}
	return v.redirect(to + separator + link("", "done", v.sign(o))[1:])
}

func (v request) sign(o outcome) string {
	signature := deriveSecret(v.Credential, "outcome", o.Kind, o.Subject, o.Object)[:16]
	return strings.Join([]string{o.Kind, o.Subject, o.Object, signature}, " ")
}

// outcome returns the one in the address, or the zero outcome if this session was given none such.
func (v request) outcome() outcome {
	signed := v.r.URL.Query().Get("done")
	parts := strings.Split(signed, " ")
	if len(parts) != 4 {
		return outcome{}
	}
	o := outcome{Kind: parts[0], Subject: parts[1], Object: parts[2]}
	if !hmac.Equal([]byte(signed), []byte(v.sign(o))) {
		return outcome{}
	}
	return o
}

// outcomeInWords says what stands of the outcome in the address, or returns "".
func (v request) outcomeInWords() string {
	if words, stands := v.describeOutcome(v.outcome()); stands {
		return words
	}
	return ""
}

func (v request) describeOutcome(o outcome) (words string, stands bool) {
	switch o.Kind {
	case "":
		return "", false
	case "resume":
		return "The gate has resumed.", !v.IsHeld()
	case "forget":
		fleet, err := v.Fleet(v.r.Context(), api.FleetQuery{ID: o.Subject})
		return "The machine is forgotten, until it reports again.", err == nil && len(fleet.Machines) == 0
	case "token-revoked":
		tokens, err := v.Tokens()
		works := slices.ContainsFunc(tokens, func(t api.Token) bool { return t.Name == o.Subject })
		return o.Subject + " is revoked.", err == nil && !works
	case "source", "source-removed":
		return v.describeSourceOutcome(o)
	case "allow":
		grant, err := v.Grant(o.Subject)
		return o.Object + " is allowed, and this is the new run.", err == nil && policy.CoversHost(grant.Domains, o.Object)
	}
	detail, err := v.Detail(o.Subject, o.Object)
	if err != nil {
		return "", false
	}
	return describeSkillOutcome(o.Kind, detail, v.Name)
}

func (v request) describeSourceOutcome(o outcome) (words string, stands bool) {
	sources, err := v.Sources()
	i := slices.IndexFunc(sources, func(s api.Source) bool { return s.Scope == o.Subject })
	if i < 0 {
		return o.Subject + " is removed. Its approved skills stay until you revoke them.", err == nil && o.Kind == "source-removed"
	}
	source := sources[i]
	words = fmt.Sprintf("%s is at commit %s, with %s waiting.", source.Scope, api.ShortCommit(source.Commit), count(source.Pending, "draft"))
	return words, o.Kind == "source" && source.Commit != "" && source.Error == "" && source.Pulling == ""
}

func describeSkillOutcome(kind string, d api.Detail, person string) (words string, stands bool) {
	standing, version := d.Version.Standing, fmt.Sprintf("version %d of %s", d.Version.Number, d.Name)
	hasVoted := slices.ContainsFunc(d.VersionVotes(), func(vote api.Vote) bool { return vote.By == person })
	switch kind {
	case "approve":
		return fmt.Sprintf("Approved. Version %d is active.", d.Version.Number), standing == api.Active
	case "reject":
		if review.LastChange(d, "SkillRejected", "VotesRejected").Event == "VotesRejected" {
			return "Rejected what was proposed for " + version + ".", len(d.VersionVotes()) == 0
		}
		return "Rejected " + version + ". Its author can read your reason.", standing == api.TurnedDown
	case "revoke":
		return "Revoked. Each machine removes " + version + " as it syncs, and its triggers have stopped.", standing == api.Revoked
	case "grant":
		return "The grant is saved.", standing == api.Active && review.LastChange(d, "GrantChanged", "SkillApproved").By == person
	case "vote":
		return "Your approval is recorded. Nothing changes until a second person agrees.", hasVoted
	case "erase":
		return "Erased.", standing == api.Erased
	case "erasing":
		return "Erased. The server removes its text from the disk by itself, and skillbus verify says whether it has.", standing == api.Erased
	case "keep":
		return "Kept. " + d.Name + " stays active.", d.DeletedUpstream != nil && d.DeletedUpstream.KeptBy != ""
	case "assign":
		return d.Name + " belongs to " + d.Agent + ".", true
	case "share":
		return d.Name + " is " + notUnless(d.Shared) + "shared with every agent.", true
	case "publish":
		return d.Name + " is " + notUnless(d.Published) + "in the catalogue, and " + notUnless(d.Public) + "marked for the public index.", true
	}
	return "", false
}
