package app

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"log/slog"
	"strings"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
)

// CreateToken issues a token, and makes a subscriber's consumer.
func (c Caller) CreateToken(ctx context.Context, r api.TokenRequest) (api.IssuedToken, error) {
	return c.CreateTokenWith(ctx, r, NewToken())
}

// CreateTokenWith is CreateToken with the secret given. If that is already a token's,
// it changes nothing and returns that token, which may have ended.
func (c Caller) CreateTokenWith(ctx context.Context, r api.TokenRequest, token string) (api.IssuedToken, error) {
	hash := HashSecret(token)
	err := c.append(ctx, hash, func(s *lifecycle.State) (events.Data, error) { return s.CreateToken(c.Principal, r, hash) })
	if err != nil {
		return api.IssuedToken{}, err
	}
	issued := c.gate.issued(token)
	if r.Role == api.Subscriber && c.gate.Bus.Issuer != nil && !c.gate.HasEnded(issued.ID) {
		// The token stands, and this is the only chance to hand it over.
		if err := c.gate.EnsureConsumer(ctx, r.Name); err != nil {
			slog.WarnContext(ctx, "a subscriber's consumer will be made when it connects", "token", r.Name, "error", err)
		}
	}
	return issued, nil
}

// HasEnded reports whether the token with this ID has been revoked or replaced.
func (g *Gate) HasEnded(id string) bool {
	return view(g, func(s *lifecycle.State) bool { return s.HasEnded(id) })
}

// IssueBuiltIn makes token the secret of lifecycle.BuiltInOwner or DefaultAgent.
// Only the process's own start-up and a used code may call it.
func (g *Gate) IssueBuiltIn(ctx context.Context, name, token string) error {
	hash := HashSecret(token)
	_, err := g.Log.AppendCredential(ctx, hash, func(s *lifecycle.State) (events.Data, error) { return s.IssueBuiltIn(name, hash) })
	return err
}

func (g *Gate) issued(token string) api.IssuedToken {
	issued := api.IssuedToken{Secret: token}
	g.Log.View(func(s *lifecycle.State) { issued.Token = s.TokenOf(HashSecret(token)) })
	if !issued.Role.IsPerson() {
		issued.NATSURL = g.Bus.PublicURL
	}
	return issued
}

// Token describes the caller's own token.
func (c Caller) Token() api.Token {
	return view(c.gate, func(s *lifecycle.State) api.Token { return s.Token(c.Credential) })
}

// Tokens lists the tokens that the caller may know of.
func (c Caller) Tokens() ([]api.Token, error) {
	return query0(c, (*lifecycle.State).Tokens)
}

// MayRevoke says whether to offer RevokeToken.
func (c Caller) MayRevoke(name string) bool {
	return view(c.gate, func(s *lifecycle.State) bool { return s.MayRevoke(c.Principal, name) == nil })
}

// RevokeToken ends a token and its sessions: the one with this ID, or for ""
// the one that has the name now.
func (c Caller) RevokeToken(ctx context.Context, name, id string) (api.Revocation, error) {
	err := c.append(ctx, "", func(s *lifecycle.State) (events.Data, error) { return s.RevokeToken(c.Principal, name, id) })
	if err != nil {
		return api.Revocation{}, err
	}
	return view(c.gate, func(s *lifecycle.State) api.Revocation { return s.Revocation(name) }), nil
}

// TokenPrefix lets secret scanners spot a token.
const TokenPrefix = "skb_"

// NewToken returns a token's secret.
func NewToken() string { return TokenPrefix + rand.Text() + rand.Text() }

// HashSecret is what the log stores in place of a secret. Secrets are long and
// random, so a slow hash would add nothing.
func HashSecret(secret string) string {
	sum := sha256.Sum256([]byte(strings.TrimSpace(secret)))
	return hex.EncodeToString(sum[:])
}
