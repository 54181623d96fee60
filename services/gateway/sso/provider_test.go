package sso

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"

	"golang.org/x/oauth2"

	"github.com/skillbus/skillbus/services/internal/config"
)

// describedAs is a provider that only lists its scopes and answers for userinfo.
// The pages' tests sign in at a real one.
func describedAs(t *testing.T, c config.OIDC, scopes, userinfo string) *Provider {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/userinfo" {
			fmt.Fprint(w, userinfo)
			return
		}
		fmt.Fprintf(w, `{"issuer": "http://%s", "userinfo_endpoint": "http://%[1]s/userinfo", "scopes_supported": %s}`, r.Host, scopes)
	}))
	t.Cleanup(server.Close)
	c.Issuer = server.URL
	return &Provider{config: c}
}

func TestEachProviderIsAskedForARefreshTokenInItsOwnWay(t *testing.T) {
	for _, c := range []struct {
		provider, listed  string
		configured        config.List
		scope, accessType string
	}{
		{"Google", `["openid", "email", "profile"]`, nil, "openid profile email", "offline"},
		{"Entra ID", `["openid", "profile", "email", "offline_access"]`, nil, "openid profile email offline_access", ""},
		{"one that lists none", `null`, nil, "openid profile email groups offline_access", ""},
		{"one with scopes of its own", `["openid"]`, config.List{"roles"}, "openid roles", ""},
	} {
		address, err := describedAs(t, config.OIDC{Scopes: c.configured}, c.listed, "").Begin(t.Context(), "state", Flow{})
		if err != nil {
			t.Fatal(err)
		}
		query, _ := url.ParseQuery(address[1:])
		if query.Get("scope") != c.scope || query.Get("access_type") != c.accessType {
			t.Errorf("%s is sent %s", c.provider, address)
		}
	}
}

func TestOnlyAVerifiedAddressCountsAsAGroup(t *testing.T) {
	for verified, want := range map[string]bool{`, "email_verified": true`: true, `, "email_verified": false`: false, "": false} {
		p := describedAs(t, config.OIDC{GroupsClaim: "email"}, "null", `{"sub": "1", "email": "a@example.com"`+verified+`}`)
		e, err := p.discover(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		profile, err := p.profile(t.Context(), e, "1", &oauth2.Token{AccessToken: "token"}, nil)
		if err != nil || (fmt.Sprint(profile.Groups) == "[a@example.com]") != want {
			t.Errorf("with %q, the groups are %q: %v", verified, profile.Groups, err)
		}
	}
}
