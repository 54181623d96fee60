package pages

import (
	"net/http"
	"strings"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/app"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
)

type tokensPage struct {
	Tokens []listedToken
	// Ceilings are those that the person may give.
	Ceilings []skill.Level
	Issued   *api.IssuedToken
	// Ended names a token that a form made earlier, and that no longer works.
	Ended string
	// StillWork has the tokens that go back to the one just revoked.
	StillWork []api.Token
	// Roles are those that the person may give, apart from a subscriber's.
	Roles               []api.Role
	MayCreateSubscriber bool
	URL                 string
}

type listedToken struct {
	api.Token
	Revocable bool
}

// IsDefaultAgent reports whether the server's own --install, --inbox and --wake
// use this token.
func (t listedToken) IsDefaultAgent() bool { return t.Name == lifecycle.DefaultAgent }

func (s *site) tokens(v request) error { return s.showTokens(v, tokensPage{}) }

func (s *site) showTokens(v request, page tokensPage) error {
	tokens, err := v.Tokens()
	if api.CodeOf(err) == api.Forbidden {
		tokens = []api.Token{v.Token()} // A reviewer can still replace its own.
	} else if err != nil {
		return err
	}
	if revoked := v.outcome().Subject; revoked != "" {
		page.StillWork = goingBackTo(revoked, tokens)
	}
	for _, t := range tokens {
		page.Tokens = append(page.Tokens, listedToken{t, v.MayRevoke(t.Name)})
	}
	page.URL, page.MayCreateSubscriber = s.gate.PublicURL, v.may(lifecycle.CreateSubscriber, lifecycle.Target{})
	page.Roles = s.rolesToOffer(v)
	for level := skill.Public; level <= v.Ceiling; level++ {
		page.Ceilings = append(page.Ceilings, level)
	}
	return s.render(v, http.StatusOK, "tokens", page)
}

// rolesToOffer leaves out a team's roles until the server has a second person, single
// sign-on, or an address that others can reach.
func (s *site) rolesToOffer(v request) []api.Role {
	isOwner := v.may(lifecycle.ManageTokens, lifecycle.Target{})
	switch {
	case isOwner && (v.hasTeam() || s.provider != nil || !s.gate.Local):
		return []api.Role{api.Agent, api.Member, api.Reviewer, api.Auditor, api.Owner}
	case isOwner:
		return []api.Role{api.Agent, api.Owner}
	case v.may(lifecycle.ConnectAgent, lifecycle.Target{}):
		return []api.Role{api.Agent}
	}
	return nil
}

// goingBackTo returns the tokens that a revoked person issued, and then those that their holders did.
func goingBackTo(revoked string, tokens []api.Token) (found []api.Token) {
	issuedBy := map[string][]api.Token{}
	for _, t := range tokens {
		if t.RevokedIssuer == revoked || t.PausedBy == revoked {
			found = append(found, t)
		} else if t.RevokedIssuer == "" && t.PausedBy == "" {
			issuedBy[t.By] = append(issuedBy[t.By], t)
		}
	}
	for i := 0; i < len(found); i++ {
		holder := found[i].Name
		found = append(found, issuedBy[holder]...)
		delete(issuedBy, holder)
	}
	return found
}

// formToken is the token that a form makes. The browser never learns the session's
// ID, so its history does not give the token away.
func (v request) formToken() string {
	return app.TokenPrefix + v.formSecret(v.Credential, v.r.PostForm.Encode())
}

func (s *site) createToken(v request) error {
	request := api.TokenRequest{Name: strings.TrimSpace(v.param("name")), Role: api.Role(v.param("role"))}
	if request.Role == api.Reviewer { // For another role the field is hidden, but may have been filled in.
		request.Scopes = strings.Fields(strings.ReplaceAll(v.param("scopes"), ",", " "))
	}
	if text := v.param("ceiling"); text != "" {
		ceiling, err := skill.ParseLevel(text)
		if err != nil {
			return api.Refuse(api.Invalid, "%v", err)
		}
		request.Ceiling = &ceiling
	}
	issued, err := v.CreateTokenWith(v.r.Context(), request, v.formToken())
	if err != nil {
		return err
	}
	if s.gate.HasEnded(issued.ID) {
		return s.showTokens(v, tokensPage{Ended: issued.Name})
	}
	return s.showTokens(v, tokensPage{Issued: &issued})
}

func (s *site) revokeToken(v request) error {
	_, err := v.RevokeToken(v.r.Context(), v.r.PathValue("name"), v.param("id"))
	if err != nil {
		return err
	}
	return v.redirectWith("/tokens", outcome{Kind: "token-revoked", Subject: v.r.PathValue("name")})
}

func (s *site) replaceToken(v request) error {
	issued, err := v.ReplaceToken(v.r.Context(), v.formToken())
	if err != nil {
		return err
	}
	if s.gate.HasEnded(issued.ID) {
		return s.showTokens(v, tokensPage{Ended: issued.Name})
	}
	return s.render(request{w: v.w, r: v.r}, http.StatusOK, "signedin", signedInPage{Next: "/tokens", Name: v.Name, Token: issued.Secret})
}
