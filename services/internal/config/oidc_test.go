package config_test

import (
	"strings"
	"testing"
	"time"
)

func TestOIDCMistakesAreNamed(t *testing.T) {
	const good = `
oidc:
  issuer: https://id.example.com
  client_id: skillbus
  client_secret_env: OIDC_SECRET
  groups:
    leads: {role: reviewer, scopes: [data]}
`
	c, err := loadFiles(t, good, "")
	if err != nil || c.OIDC.Recheck != 5*time.Minute || c.OIDC.Grace != 24*time.Hour || c.OIDC.Setting().Groups[0].Scopes[0] != "data" {
		t.Fatalf("got %+v, %v", c.OIDC, err)
	}
	for _, mistake := range [][3]string{
		{"https", "http", "https address"},
		{"client_secret_env: OIDC_SECRET", "", "client_secret_env"},
		{"client_id", "grace: 1m\n  client_id", "oidc.grace"},
		{"leads: {role: reviewer, scopes: [data]}", "", "nobody could sign in"},
		{"reviewer", "agent", "not a person's role"},
		{"reviewer", "owner", "only a reviewer has scopes"},
		{"[data]", "[]", "scopes is empty"},
		{"[data]", "[Data]", "not a scope"},
	} {
		if _, err := loadFiles(t, strings.Replace(good, mistake[0], mistake[1], 1), ""); err == nil || !strings.Contains(err.Error(), mistake[2]) {
			t.Errorf("%q for %q gave %v", mistake[1], mistake[0], err)
		}
	}
}
