package app

import (
	"context"
	"crypto/rand"
	"strings"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
)

// IssueCode returns a one-time code. Only the process's own start-up may call
// it: whoever reads its output is taken to be the owner.
func (g *Gate) IssueCode(ctx context.Context) (string, error) {
	// An agent may be able to read the hash, so the code is as long as a key.
	code := rand.Text()
	hash := HashSecret(code)
	_, err := g.Log.AppendCredential(ctx, hash, func(s *lifecycle.State) (events.Data, error) { return s.IssueCode(hash, time.Now()) })
	return code, err
}

// Login trades a one-time code for a new token of the built-in owner.
func (g *Gate) Login(ctx context.Context, code string) (api.IssuedToken, error) {
	if err := g.useCode(ctx, code, ""); err != nil {
		return api.IssuedToken{}, err
	}
	token := NewToken()
	if err := g.IssueBuiltIn(context.WithoutCancel(ctx), lifecycle.BuiltInOwner, token); err != nil {
		return api.IssuedToken{}, err
	}
	return g.issued(token), nil
}

func (g *Gate) useCode(ctx context.Context, code, sessionHash string) error {
	hash := HashSecret(strings.ToUpper(code))
	_, err := g.Log.AppendCredential(ctx, sessionHash, func(s *lifecycle.State) (events.Data, error) {
		return s.UseCode(hash, sessionHash, time.Now())
	})
	return err
}

// AdmitByCode trades a one-time code for the built-in owner, and leaves that
// owner's token as it is. If none works, it issues token and returns that too.
// It may be repeated for the same session, which the caller goes on to start.
func (g *Gate) AdmitByCode(ctx context.Context, code, session, token string) (owner Caller, issued string, err error) {
	if err := g.useCode(ctx, code, HashSecret(session)); err != nil {
		return Caller{}, "", err
	}
	ctx = context.WithoutCancel(ctx)
	hash := HashSecret(token)
	if _, err := g.Log.AppendCredential(ctx, hash, func(s *lifecycle.State) (events.Data, error) { return s.EnsureOwner(hash) }); err != nil {
		return Caller{}, "", err
	}
	if owner, err := g.Authenticate(ctx, token); err == nil {
		return owner, token, nil
	}
	owner, err = g.authenticate(ctx, func(s *lifecycle.State) (lifecycle.Principal, error) { return s.Named(lifecycle.BuiltInOwner) })
	return owner, "", err
}

// ReplaceToken makes token the caller's, and ends the old one with its other
// sessions. A repeat is answered as CreateTokenWith answers one.
func (c Caller) ReplaceToken(ctx context.Context, token string) (api.IssuedToken, error) {
	hash := HashSecret(token)
	err := c.append(ctx, hash, func(s *lifecycle.State) (events.Data, error) { return s.ReplaceToken(c.Principal, hash) })
	return c.gate.issued(token), err
}

// StartSession signs the caller's browser in, under its cookie's value.
func (c Caller) StartSession(ctx context.Context, session string) error {
	hash := HashSecret(session)
	return c.append(ctx, hash, func(s *lifecycle.State) (events.Data, error) { return s.StartSession(c.Principal, hash, time.Now()) })
}

// StartTerminal issues TerminalToken(code, verifier), where challenge is the verifier's hash.
func (c Caller) StartTerminal(ctx context.Context, code, challenge string) error {
	hash := terminalHash(code, challenge)
	return c.append(ctx, hash, func(s *lifecycle.State) (events.Data, error) { return s.StartTerminal(c.Principal, hash, time.Now()) })
}

// TerminalToken joins the code that a page made to the terminal's own secret.
func TerminalToken(code, verifier string) string { return TokenPrefix + code + "." + verifier }

// terminalHash is no cookie's hash, since code and challenge both pass through a browser.
func terminalHash(code, challenge string) string { return "terminal:" + HashSecret(code+"."+challenge) }

// Session returns the person whose browser holds this cookie's value.
func (g *Gate) Session(ctx context.Context, session string) (Caller, error) {
	hash := HashSecret(session)
	return g.authenticate(ctx, func(s *lifecycle.State) (lifecycle.Principal, error) { return s.Session(hash, time.Now()) })
}

// EndSession signs a browser out.
func (g *Gate) EndSession(ctx context.Context, session string) error {
	hash := HashSecret(session)
	_, err := g.Log.Append(ctx, events.Server, func(s *lifecycle.State) (events.Data, error) { return s.EndSession(hash) })
	return err
}
