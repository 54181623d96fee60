package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"net/url"
	"slices"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
)

// OIDC names the OpenID Connect provider at which people sign in.
type OIDC struct {
	Issuer          string           `yaml:"issuer"`
	ClientID        string           `yaml:"client_id"`
	ClientSecretEnv string           `yaml:"client_secret_env"`
	Groups          map[string]Group `yaml:"groups"`
	GroupsClaim     string           `yaml:"groups_claim"`
	// Scopes are the OAuth scopes to ask for, in place of the usual ones.
	Scopes List `yaml:"scopes"`
	// Recheck is the longest that a change at the provider goes unnoticed.
	Recheck time.Duration `yaml:"recheck"`
	// Grace is how long rights last that the provider has not confirmed.
	Grace time.Duration `yaml:"grace"`
}

// Group is the rights of one of the provider's groups.
type Group struct {
	Role    api.Role     `yaml:"role"`
	Scopes  List         `yaml:"scopes"`
	Ceiling *skill.Level `yaml:"ceiling"`
}

// resolve checks the section, and fills in its defaults.
func (o *OIDC) resolve() error {
	if o == nil {
		return nil
	}
	o.GroupsClaim, o.Recheck, o.Grace = cmp.Or(o.GroupsClaim, "groups"), cmp.Or(o.Recheck, 5*time.Minute), cmp.Or(o.Grace, 24*time.Hour)
	switch {
	case !isTrustworthy(o.Issuer):
		return fmt.Errorf("oidc.issuer %q must be the provider's https address, such as https://id.example.com", o.Issuer)
	case o.ClientID == "" || o.ClientSecretEnv == "":
		return errors.New("oidc needs client_id, and in client_secret_env the name of the variable that holds the client's secret")
	case len(o.Groups) == 0:
		return errors.New("oidc.groups is empty, so nobody could sign in; add one such as engineering: {role: member}")
	case o.Recheck < time.Second || o.Grace < o.Recheck:
		return errors.New("oidc.recheck must be 1s or more, and oidc.grace no less than that")
	}
	for name, group := range o.Groups {
		if err := group.check(); err != nil {
			return fmt.Errorf("oidc.groups.%s: %w", name, err)
		}
	}
	return nil
}

func (g Group) check() error {
	switch {
	case !g.Role.IsPerson():
		return fmt.Errorf("%q is not a person's role; use owner, reviewer, auditor or member", g.Role)
	case g.Scopes != nil && g.Role != api.Reviewer:
		return errors.New("only a reviewer has scopes; leave them out")
	case g.Scopes != nil && len(g.Scopes) == 0:
		return errors.New("scopes is empty; name some, or leave it out to give every scope")
	}
	for _, scope := range g.Scopes {
		if folded, err := skill.FoldName(scope); err != nil || folded != scope {
			return fmt.Errorf("%q is not a scope; use lowercase ASCII letters, digits and single hyphens", scope)
		}
	}
	return nil
}

func isTrustworthy(address string) bool {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" {
		return false
	}
	ip, _ := netip.ParseAddr(u.Hostname())
	return u.Scheme == "https" || u.Scheme == "http" && (ip.IsLoopback() || u.Hostname() == "localhost")
}

// Setting is the section as the log records it. A nil o lets nobody in.
func (o *OIDC) Setting() (setting events.SignInConfigured) {
	if o == nil {
		return setting
	}
	setting.Issuer = o.Issuer
	for _, name := range slices.Sorted(maps.Keys(o.Groups)) {
		group := o.Groups[name]
		ceiling := cmp.Or(group.Ceiling, new(skill.Restricted))
		setting.Groups = append(setting.Groups, events.Group{Name: name, Role: string(group.Role), Ceiling: ceiling.String(), Scopes: group.Scopes})
	}
	return setting
}
