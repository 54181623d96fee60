package app

import (
	"context"
	"strings"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/store"
)

// Authenticate returns the holder of a token.
func (g *Gate) Authenticate(ctx context.Context, token string) (Caller, error) {
	hash := HashSecret(token)
	code, verifier, mayBeTerminal := strings.Cut(strings.TrimPrefix(strings.TrimSpace(token), TokenPrefix), ".")
	return g.authenticate(ctx, func(s *lifecycle.State) (lifecycle.Principal, error) {
		if mayBeTerminal && s.TokenOf(hash).ID == "" {
			return s.Session(terminalHash(code, HashSecret(verifier)), time.Now())
		}
		return s.Authenticate(hash)
	})
}

// Reauthenticate returns the holder of a credential that was presented earlier,
// as on a connection that stays open.
func (g *Gate) Reauthenticate(ctx context.Context, credential string) (Caller, error) {
	return g.authenticate(ctx, func(s *lifecycle.State) (lifecycle.Principal, error) { return s.Principal(credential) })
}

func (g *Gate) authenticate(ctx context.Context, check func(*lifecycle.State) (lifecycle.Principal, error)) (Caller, error) {
	principal, err := store.Read(ctx, g.Log, check)
	return Caller{Principal: principal, gate: g}, err
}

// IsRevoked reports whether a credential does not work, as far as this process has
// read the log.
func (g *Gate) IsRevoked(credential string) bool {
	return view(g, func(s *lifecycle.State) bool { return isRevoked(s, credential) })
}

func isRevoked(s *lifecycle.State, credential string) bool {
	_, err := s.Principal(credential)
	return err != nil
}

// Refresh brings IsRevoked up to date with what other processes have recorded.
func (g *Gate) Refresh(ctx context.Context) error { return g.Log.CatchUp(ctx) }

// OnCredentialChange calls notify, which must not block, after each event that
// may have revoked a credential.
func (g *Gate) OnCredentialChange(notify func()) {
	g.Log.Observe(func(e events.Event) {
		if e.Subject == events.Server {
			notify()
		}
	})
}
