package pages

import (
	"crypto/rand"
	"net/http"
	"strings"
	"time"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/app"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
)

// A browser sends a cookie to every port of a host, and an agent can listen on
// one. So the cookie only reads. Every POST must also carry the session's key,
// which the browser is given once and keeps in storage that belongs to this
// port alone. The cookie is the key's hash, so the server stores nothing more.

const (
	maxForm     = 256 << 10
	formTimeout = 15 * time.Second
)

// public serves a page that needs no sign-in, and shows its error.
func (s *site) public(page func(request) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		v := request{w: w, r: r}
		err := readForm(w, r)
		if err == nil {
			err = page(v)
		}
		if err != nil {
			s.renderError(v, err)
		}
	})
}

func readForm(w http.ResponseWriter, r *http.Request) error {
	connection := http.NewResponseController(w)
	_ = connection.SetReadDeadline(time.Now().Add(formTimeout))
	r.Body = http.MaxBytesReader(w, r.Body, maxForm)
	if err := r.ParseForm(); err != nil {
		return api.Refuse(api.Invalid, "the request cannot be read: %v", err)
	}
	_ = connection.SetReadDeadline(time.Time{})
	return nil
}

// requireSession serves a page to a signed-in owner, and the sign-in page to others.
func (s *site) requireSession(page func(request) error) http.Handler {
	return s.public(func(v request) (err error) {
		v.Caller, err = s.authenticate(v.r)
		switch signedOut := api.CodeOf(err) == api.Unauthenticated; {
		case signedOut && v.r.Method == http.MethodPost:
			return s.askToSignIn(v, http.StatusForbidden, referrer(v.r), "Nothing was done. Sign in, and try again.")
		case signedOut:
			return s.askToSignIn(v, http.StatusOK, v.r.URL.RequestURI(), "")
		case err != nil:
			return err
		}
		v.position = v.Stamp("")
		if err := page(v); err != nil {
			s.renderError(v, err)
		}
		return nil
	})
}

// authenticate tries each cookie of the session's name, since a page on another port
// can plant one that the browser sends first.
func (s *site) authenticate(r *http.Request) (app.Caller, error) {
	for _, cookie := range r.CookiesNamed(s.cookie(r).Name) {
		if r.Method == http.MethodPost && cookie.Value != app.HashSecret(r.PostForm.Get("key")) {
			continue
		}
		if owner, err := s.gate.Session(r.Context(), cookie.Value); api.CodeOf(err) != api.Unauthenticated {
			return owner, err
		}
	}
	return app.Caller{}, api.Refuse(api.Unauthenticated, "this browser is not signed in")
}

// cookie is named after the port, so that two servers on one host do not sign
// each other out.
func (s *site) cookie(r *http.Request) *http.Cookie {
	c := &http.Cookie{Name: "skillbus" + address(r).Port(), Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode}
	public, viaTLS := strings.CutPrefix(s.gate.PublicURL, "https://")
	if r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https" || viaTLS && strings.EqualFold(public, r.Host) {
		c.Name, c.Secure = "__Host-"+c.Name, true
	}
	return c
}

// startSession signs v's browser in, and returns the key to give it.
func (s *site) startSession(v request) (key string, err error) {
	key = rand.Text() + rand.Text()
	cookie := s.cookie(v.r)
	cookie.Value, cookie.MaxAge = app.HashSecret(key), int(lifecycle.SessionLifetime.Seconds())
	if err := v.StartSession(v.r.Context(), cookie.Value); err != nil {
		return "", err
	}
	http.SetCookie(v.w, cookie)
	return key, nil
}

func (s *site) signOut(v request) error {
	if err := s.gate.EndSession(v.r.Context(), app.HashSecret(v.param("key"))); err != nil {
		return err
	}
	cookie := s.cookie(v.r)
	cookie.MaxAge = -1
	http.SetCookie(v.w, cookie)
	return v.redirect("/")
}
