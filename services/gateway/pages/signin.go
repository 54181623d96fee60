package pages

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base32"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/app"
)

// Beyond this rate, a failed sign-in is answered late and with 429. A right secret is
// never held up, or an agent could lock the owner out by failing on purpose.
const (
	failureBurst    = 10
	failureInterval = 6 * time.Second
	failurePause    = time.Second
)

type signInPage struct {
	Next, Problem string
	// Code is from a link. Opening the link uses nothing up, since chat
	// programs and mail filters open links too.
	Code string
	// Provider leads to the identity provider, if there is one.
	Provider string
	// HasSession offers to end a session, whose key the browser may have lost.
	HasSession bool
}

// signedInPage gives the browser its session key, if that is new, and shows a token if one was issued.
type signedInPage struct {
	Next, Key, Name, Token string
}

func (s *site) signInPage(v request) error {
	return s.showSignIn(v, http.StatusOK, signInPage{Next: v.param("next"), Code: v.param("code")})
}

func (s *site) askToSignIn(v request, status int, next, problem string) error {
	return s.showSignIn(v, status, signInPage{Next: next, Problem: problem})
}

func (s *site) showSignIn(v request, status int, page signInPage) error {
	page.Next, page.HasSession = localPath(page.Next), s.hasSession(v.r)
	if s.provider != nil {
		// The flow's cookie must be set for the address that the provider returns to.
		page.Provider = link(s.gate.PublicURL+"/login/provider", "next", page.Next)
	}
	return s.render(v, status, "signin", page)
}

func (s *site) signIn(v request) error {
	var caller app.Caller
	var issued string
	var err error
	key := newKey()
	if code := v.r.PostForm.Get("code"); code != "" {
		key = v.formSecret("key", code)
		token := app.TokenPrefix + v.formSecret("token", code)
		caller, issued, err = s.gate.AdmitByCode(v.r.Context(), code, s.sessionCookie(v.r, key).Value, token)
	} else {
		caller, err = s.gate.Authenticate(v.r.Context(), v.r.PostForm.Get("token"))
	}
	if err == nil {
		err = s.completeSignIn(request{Caller: caller, w: v.w, r: v.r}, key, issued, v.param("next"))
	}
	if !api.IsRefused(err) {
		return err
	}
	if s.failedSignIns.Allow() {
		return s.askToSignIn(v, http.StatusForbidden, v.param("next"), sentence(err.Error()))
	}
	time.Sleep(failurePause)
	v.w.Header().Set("Retry-After", strconv.Itoa(int(failureInterval.Seconds())))
	return s.askToSignIn(v, http.StatusTooManyRequests, v.param("next"),
		"That is wrong, as many attempts just now have been. The right token or link still works.")
}

func newKey() string { return rand.Text() + rand.Text() }

// formSecret is a secret that is the same each time that one form is sent, so that
// a reload gets what the first sending made. It follows from the random field
// "attempt", and from parts.
func (v request) formSecret(parts ...string) string {
	attempt := v.r.PostForm.Get("attempt")
	if len(attempt) < len(rand.Text()) {
		return newKey()
	}
	return deriveSecret(attempt, parts...)
}

func deriveSecret(seed string, parts ...string) string {
	mac := hmac.New(sha256.New, []byte(seed))
	_, _ = fmt.Fprintf(mac, "%q", parts)
	return base32.StdEncoding.WithPadding(base32.NoPadding).EncodeToString(mac.Sum(nil))
}

func (s *site) completeSignIn(v request, key, issued, next string) error {
	if err := s.startSession(v, key); err != nil {
		return err
	}
	return s.render(request{w: v.w, r: v.r}, http.StatusOK, "signedin",
		signedInPage{Next: localPath(next), Key: key, Name: v.Name, Token: issued})
}
