package sso

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/app"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
)

// Flow is one attempt to sign in. The browser keeps it, so that any gateway can finish it.
type Flow struct {
	Nonce, Verifier string
	// Consent has the provider ask the person for it.
	Consent bool
}

// ErrNeedsConsent says to start again with Flow.Consent. The standard lets a provider
// withhold a refresh token unless it is told to ask, and those that need no telling
// would then ask every time.
var ErrNeedsConsent = errors.New("the provider gave no refresh token")

// Begin returns the provider's address for a flow. The browser comes back with state.
func (p *Provider) Begin(ctx context.Context, state string, flow Flow) (string, error) {
	e, err := p.discover(ctx)
	if err != nil {
		return "", failed(ctx, err)
	}
	options := []oauth2.AuthCodeOption{oidc.Nonce(flow.Nonce), oauth2.S256ChallengeOption(flow.Verifier)}
	if e.wantsOffline && !slices.Contains(e.oauth.Scopes, oidc.ScopeOfflineAccess) {
		options = append(options, oauth2.AccessTypeOffline) // Google's way. Others must ignore it.
	}
	if flow.Consent {
		options = append(options, oauth2.SetAuthURLParam("prompt", "consent"))
	}
	return e.oauth.AuthCodeURL(state, options...), nil
}

// Finish trades the code that the browser came back with for its person.
func (p *Provider) Finish(ctx context.Context, code string, flow Flow) (app.Caller, error) {
	ctx = withClient(ctx)
	e, err := p.discover(ctx)
	if err != nil {
		return app.Caller{}, failed(ctx, err)
	}
	token, err := e.oauth.Exchange(ctx, code, oauth2.VerifierOption(flow.Verifier))
	if err != nil {
		return app.Caller{}, failed(ctx, err)
	}
	id, err := e.idToken(ctx, token)
	if err == nil && (id == nil || id.Subject == "" || id.Nonce != flow.Nonce) {
		err = errors.New("it sent no ID token for this sign-in")
	}
	if err != nil {
		return app.Caller{}, failed(ctx, err)
	}
	if token.RefreshToken == "" && !flow.Consent && e.wantsOffline {
		return app.Caller{}, ErrNeedsConsent
	}
	profile, err := p.profile(ctx, e, id.Subject, token, id)
	if err != nil {
		return app.Caller{}, failed(ctx, err)
	}
	p.explain(ctx, profile, token)
	now := time.Now()
	return p.people.Admit(ctx, profile, app.Recheck{Sealed: p.sealed(profile.Identity, token), Confirmed: now, Due: p.nextDue(now)})
}

// explain tells the operator what the provider's answer lacks, which nobody else can see.
func (p *Provider) explain(ctx context.Context, profile lifecycle.Profile, token *oauth2.Token) {
	isListed := func(group string) bool { return p.config.Groups[group].Role != "" }
	switch {
	case !slices.ContainsFunc(profile.Groups, isListed):
		slog.WarnContext(ctx, "someone in none of oidc.groups was refused", "user", fmt.Sprintf("%.100s", profile.Username),
			"groups_claim", p.config.GroupsClaim, "sent", fmt.Sprintf("%.1000s", strings.Join(profile.Groups, ", ")))
	case token.RefreshToken == "":
		slog.WarnContext(ctx, "the identity provider gave no refresh token, so this person's rights are not rechecked, "+
			"and end after oidc.grace; allow refresh tokens for the client", "user", fmt.Sprintf("%.100s", profile.Username))
	}
}

// failed logs the cause, which is for the operator and not for whoever is signed out.
func failed(ctx context.Context, err error) error {
	slog.WarnContext(ctx, "a sign-in at the identity provider failed", "error", describe(err))
	return api.Refuse(api.Unavailable, "the identity provider did not complete the sign-in, and the server's log says why; "+
		"try again, or use a token")
}
