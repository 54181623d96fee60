package sso

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/skillbus/skillbus/services/internal/lifecycle"
)

var errOtherSubject = errors.New("it answered about another person")

// claims are those of an ID token, overlaid with the userinfo endpoint's.
type claims map[string]json.RawMessage

func (c claims) text(name string) (text string) {
	_ = json.Unmarshal(c[name], &text) // A claim of another type counts as absent.
	return text
}

// list also takes a lone string, which some providers send for one group.
func (c claims) list(name string) (list []string) {
	if json.Unmarshal(c[name], &list) != nil {
		return []string{c.text(name)}
	}
	return list
}

// idToken returns the ID token that came with token, checked, or nil if none did.
func (e *endpoints) idToken(ctx context.Context, token *oauth2.Token) (*oidc.IDToken, error) {
	raw, _ := token.Extra("id_token").(string)
	if raw == "" {
		return nil, nil
	}
	return e.verifier.Verify(ctx, raw)
}

// profile reads what the provider says of subject. Some put groups only in the ID
// token, and some only in userinfo, which is the fresher. id may be nil.
func (p *Provider) profile(ctx context.Context, e *endpoints, subject string, token *oauth2.Token, id *oidc.IDToken) (lifecycle.Profile, error) {
	all := claims{}
	if id != nil {
		if id.Subject != subject {
			return lifecycle.Profile{}, errOtherSubject
		}
		if err := id.Claims(&all); err != nil {
			return lifecycle.Profile{}, err
		}
	}
	if id == nil || e.UserInfoEndpoint() != "" {
		if err := e.addUserInfo(ctx, all, subject, token); err != nil && all[p.config.GroupsClaim] == nil {
			return lifecycle.Profile{}, fmt.Errorf("asking for userinfo: %w", err)
		}
	}
	if p.config.GroupsClaim == "email" && string(all["email_verified"]) != "true" {
		delete(all, "email") // Anyone may claim an address.
	}
	username := cmp.Or(all.text("preferred_username"), all.text("email"))
	return lifecycle.Profile{
		Identity: lifecycle.Identity{Issuer: p.config.Issuer, Subject: subject},
		Username: username, DisplayName: cmp.Or(all.text("name"), username), Groups: all.list(p.config.GroupsClaim),
	}, nil
}

func (e *endpoints) addUserInfo(ctx context.Context, to claims, subject string, token *oauth2.Token) error {
	info, err := e.UserInfo(ctx, oauth2.StaticTokenSource(token))
	if err != nil {
		return err
	}
	if info.Subject != subject {
		return errOtherSubject
	}
	return info.Claims(&to)
}
