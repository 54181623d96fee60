package pages

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/gateway/sso"
)

// flowLifetime is how long someone may take at the provider.
const flowLifetime = 15 * time.Minute

// flowCookie holds one sign-in at the provider. It is named after the flow's state,
// so only the browser that began it can finish it, and each tab has its own.
func (s *site) flowCookie(r *http.Request, state string) *http.Cookie {
	return s.cookie(r, "-flow-"+state)
}

func (s *site) toProvider(v request) error { return s.beginFlow(v, localPath(v.param("next")), false) }

func (s *site) beginFlow(v request, next string, consent bool) error {
	state, flow := rand.Text(), sso.Flow{Nonce: rand.Text(), Verifier: newKey(), Consent: consent}
	address, err := s.provider.Begin(v.r.Context(), state, flow)
	if err != nil {
		return s.signInFailed(v, next, err)
	}
	cookie := s.flowCookie(v.r, state)
	cookie.Value = url.Values{"nonce": {flow.Nonce}, "verifier": {flow.Verifier}, "consent": {fmt.Sprint(consent)}, "next": {next}}.Encode()
	cookie.MaxAge = int(flowLifetime.Seconds())
	http.SetCookie(v.w, cookie)
	return v.redirect(address)
}

func (s *site) fromProvider(v request) error {
	cookie := s.flowCookie(v.r, v.param("state"))
	kept, err := v.r.Cookie(cookie.Name)
	if err != nil && s.hasSession(v.r) {
		return v.redirect("/") // Back, or a reload.
	} else if err != nil {
		return s.askToSignIn(v, http.StatusForbidden, "/", "This sign-in is used, too old, or was begun in another browser. Try again.")
	}
	cookie.MaxAge = -1
	http.SetCookie(v.w, cookie)
	values, _ := url.ParseQuery(kept.Value) // The provider refuses a flow that lacks a part.
	next := values.Get("next")
	if code := v.param("error"); code != "" {
		why := cmp.Or(v.param("error_description"), code)
		return s.signInFailed(v, next, api.Refuse(api.Forbidden, "the identity provider did not sign you in: %.200s", why))
	}
	flow := sso.Flow{Nonce: values.Get("nonce"), Verifier: values.Get("verifier"), Consent: values.Get("consent") == "true"}
	v.Caller, err = s.provider.Finish(v.r.Context(), v.param("code"), flow)
	if errors.Is(err, sso.ErrNeedsConsent) {
		return s.beginFlow(v, next, true)
	} else if err != nil {
		return s.signInFailed(v, next, err)
	}
	return s.completeSignIn(v, newKey(), "", next)
}

func (s *site) signInFailed(v request, next string, err error) error {
	if api.CodeOf(err) == "" {
		return err
	}
	return s.askToSignIn(request{w: v.w, r: v.r}, api.CodeOf(err).HTTPStatus(), next, sentence(err.Error()))
}
