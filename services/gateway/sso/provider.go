// Package sso signs people in at an OpenID Connect provider, and keeps asking it
// whether they still belong. It holds no state that another gateway would need.
package sso

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/skillbus/skillbus/services/internal/app"
	"github.com/skillbus/skillbus/services/internal/config"
)

// CallbackPath is where the provider sends a browser back.
const CallbackPath = "/login/callback"

// requestTimeout bounds one request to the provider.
const requestTimeout = 10 * time.Second

// Provider is the configured identity provider.
type Provider struct {
	config              config.OIDC
	secret, redirectURL string
	people              app.People
	// seal encrypts refresh tokens under the client's secret, which is never stored.
	seal       cipher.AEAD
	discovered atomic.Pointer[endpoints]
}

// Open sends the provider nothing, so that the server starts while it is down.
func Open(ctx context.Context, g *app.Gate, c config.OIDC, clientSecret string) (*Provider, error) {
	key, err := hkdf.Key(sha256.New, []byte(clientSecret), nil, "skillbus refresh tokens", 32)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	p := &Provider{config: c, secret: clientSecret, redirectURL: g.PublicURL + CallbackPath}
	if p.seal, err = cipher.NewGCMWithRandomNonce(block); err != nil {
		return nil, err
	}
	p.people, err = g.OpenPeople(ctx)
	return p, err
}

// endpoints is the provider as its discovery document describes it.
type endpoints struct {
	*oidc.Provider
	oauth    oauth2.Config
	verifier *oidc.IDTokenVerifier
	// wantsOffline says to ask for a refresh token, as far as the provider has a way.
	wantsOffline bool
}

func withClient(ctx context.Context) context.Context {
	return oidc.ClientContext(ctx, &http.Client{Timeout: requestTimeout})
}

// discover reads the discovery document, until it has succeeded once.
func (p *Provider) discover(ctx context.Context) (*endpoints, error) {
	if known := p.discovered.Load(); known != nil {
		return known, nil
	}
	provider, err := oidc.NewProvider(withClient(ctx), p.config.Issuer)
	if err != nil {
		return nil, fmt.Errorf("reading its discovery document: %w", err)
	}
	var supported struct {
		Scopes      []string `json:"scopes_supported"`
		AuthMethods []string `json:"token_endpoint_auth_methods_supported"`
	}
	if err := provider.Claims(&supported); err != nil {
		return nil, err
	}
	e := &endpoints{Provider: provider, verifier: provider.Verifier(&oidc.Config{ClientID: p.config.ClientID})}
	e.oauth = oauth2.Config{
		ClientID: p.config.ClientID, ClientSecret: p.secret, RedirectURL: p.redirectURL,
		Endpoint: provider.Endpoint(), Scopes: p.scopes(supported.Scopes),
	}
	e.wantsOffline = p.config.Scopes == nil || slices.Contains(p.config.Scopes, oidc.ScopeOfflineAccess)
	// Left to guess, the library sends a refused grant twice, and reports the second error.
	e.oauth.Endpoint.AuthStyle = oauth2.AuthStyleInHeader
	if len(supported.AuthMethods) > 0 && !slices.Contains(supported.AuthMethods, "client_secret_basic") {
		e.oauth.Endpoint.AuthStyle = oauth2.AuthStyleInParams
	}
	p.discovered.Store(e)
	return e, nil
}

// scopes leaves out the usual ones that the provider does not list, since some refuse those.
func (p *Provider) scopes(supported []string) []string {
	scopes := []string{oidc.ScopeOpenID}
	wanted := p.config.Scopes
	if wanted == nil {
		wanted = []string{"profile", "email", "groups", oidc.ScopeOfflineAccess}
	}
	for _, scope := range wanted {
		if scope != oidc.ScopeOpenID && (p.config.Scopes != nil || supported == nil || slices.Contains(supported, scope)) {
			scopes = append(scopes, scope)
		}
	}
	return scopes
}
