package sso

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/sync/errgroup"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/services/internal/app"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/telemetry"
)

const (
	// passesPerRecheck is how often a gateway looks for due people within oidc.recheck.
	passesPerRecheck = 10
	rechecksAtOnce   = 8
	// claimTime outlasts the four requests that one recheck may make.
	claimTime = 6 * requestTimeout
)

// nextDue leaves two passes, so that a change is acted on within oidc.recheck.
func (p *Provider) nextDue(now time.Time) time.Time {
	return now.Add(p.config.Recheck - 2*p.config.Recheck/passesPerRecheck)
}

// Run asks the provider about everyone who has rights, until ctx ends. It needs
// nobody at a browser, so a person's agents work on over a weekend.
func (p *Provider) Run(ctx context.Context) error {
	pause := min(p.config.Recheck/passesPerRecheck, telemetry.StuckAfter)
	task := telemetry.StartTask("sign-in", telemetry.SlowStuckAfter)
	defer task.End(nil)
	for problem := error(nil); ; {
		problem = cmp.Or(p.recheckAll(ctx, func() { task.Report(problem) }), p.checkIssuer(ctx))
		task.Report(problem)
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(pause):
		}
	}
}

// checkIssuer shows a wrong issuer before anyone tries to sign in.
func (p *Provider) checkIssuer(ctx context.Context) error {
	if _, err := p.discover(ctx); err != nil {
		return fmt.Errorf("nobody can sign in at the identity provider (%s); check oidc.issuer", describe(err))
	}
	return nil
}

// recheckAll calls beat as it goes, since a slow provider makes a long pass.
func (p *Provider) recheckAll(ctx context.Context, beat func()) error {
	everyone, err := p.people.Admitted(ctx)
	if err != nil {
		return err
	}
	var group errgroup.Group
	group.SetLimit(rechecksAtOnce)
	for _, who := range everyone {
		if who.Issuer != p.config.Issuer || ctx.Err() != nil {
			continue // Another gateway has started with another provider.
		}
		// Stopping halfway would lose a refresh token that has been rotated.
		group.Go(func() error { return p.recheck(withClient(context.WithoutCancel(ctx)), who) })
		beat()
	}
	return group.Wait()
}

// recheck first claims the person, since a provider takes a refresh token that is
// used twice for stolen. It returns the last problem, whichever gateway met it.
func (p *Provider) recheck(ctx context.Context, who lifecycle.Identity) error {
	r, err := p.people.Get(ctx, who)
	if err != nil {
		return err
	}
	if time.Now().Before(r.Due) {
		return p.problem(r)
	}
	r.Due = time.Now().Add(claimTime)
	if claimed, err := p.people.Update(ctx, who, &r); !claimed {
		return err
	}

	asked := time.Now()
	profile, failure := p.refresh(ctx, who, &r)
	r.Due, r.Problem = p.nextDue(asked), ""
	refusal, _ := errors.AsType[*oauth2.RetrieveError](failure)
	var reason string
	switch {
	case failure == nil:
		r.Confirmed = asked
	case refusal != nil && refusal.ErrorCode == "invalid_grant":
		reason = events.RefusedByProvider
	case asked.Sub(r.Confirmed) > p.config.Grace:
		reason = events.Unconfirmed
	case !errors.Is(failure, errNoRefreshToken):
		r.Problem = describe(failure)
	}
	if stored, err := p.people.Update(ctx, who, &r); !stored {
		return err // With no error, the person has signed in meanwhile.
	}
	switch {
	case failure == nil:
		return p.people.Follow(ctx, profile)
	case reason != "":
		return p.people.Suspend(ctx, who, reason)
	}
	return p.problem(r)
}

func (p *Provider) problem(r app.Recheck) error {
	if r.Problem == "" {
		return nil
	}
	return fmt.Errorf("groups cannot be confirmed at the identity provider (%s); people keep their rights for %.3g hours from its last answer",
		r.Problem, p.config.Grace.Hours())
}

var errNoRefreshToken = errors.New("there is no refresh token")

// refresh puts the next refresh token in r, even if it then fails.
func (p *Provider) refresh(ctx context.Context, who lifecycle.Identity, r *app.Recheck) (lifecycle.Profile, error) {
	if r.Sealed == nil {
		return lifecycle.Profile{}, errNoRefreshToken
	}
	secret, err := p.seal.Open(nil, nil, r.Sealed, []byte(who.Subject))
	if err != nil {
		return lifecycle.Profile{}, errors.New("the client's secret has changed, so people must sign in again")
	}
	e, err := p.discover(ctx)
	if err != nil {
		return lifecycle.Profile{}, err
	}
	token, err := e.oauth.TokenSource(ctx, &oauth2.Token{RefreshToken: string(secret)}).Token()
	if err != nil {
		return lifecycle.Profile{}, err
	}
	r.Sealed = p.sealed(who, token)
	id, err := e.idToken(ctx, token)
	if err != nil {
		return lifecycle.Profile{}, err
	}
	return p.profile(ctx, e, who.Subject, token, id)
}

func (p *Provider) sealed(who lifecycle.Identity, token *oauth2.Token) []byte {
	if token.RefreshToken == "" {
		return nil
	}
	return p.seal.Seal(nil, nil, []byte(token.RefreshToken), []byte(who.Subject))
}

// describe leaves out the body of a refusal, which may repeat the secret that was sent.
func describe(err error) string {
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		return fmt.Sprintf("its token endpoint answered %d %.60s", refusal.Response.StatusCode, refusal.ErrorCode)
	}
	return fmt.Sprintf("%.300s", err)
}
