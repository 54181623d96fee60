package pages

import (
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/app"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
)

// A browser sends a cookie to every port of a host, and an agent can listen on
// one. So a request must also carry the session's key, which the browser is given
// once and keeps in storage that belongs to this port alone. The cookie is the
// key's hash, so the server stores nothing more. By itself it can only sign out,
// and at a private address read.

const (
	maxForm     = 256 << 10
	formTimeout = 15 * time.Second
	keyHeader   = "Skillbus-Key"
	// exposed starts a cookie that other ports may receive. It is part of the secret,
	// so such a cookie cannot be taken to a private address and read with there.
	exposed = "exposed-"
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

// requireSession serves a page to someone who is signed in, and the sign-in page to others.
func (s *site) requireSession(page func(request) error) http.Handler {
	return s.public(func(v request) (err error) {
		isForm, key := v.r.Method == http.MethodPost, sessionKey(v.r)
		v.Caller, err = s.session(v.r, func(cookie string) bool {
			if !isForm && s.isPrivate(v.r) && !strings.HasPrefix(cookie, exposed) {
				return true
			}
			return strings.TrimPrefix(cookie, exposed) == app.HashSecret(key)
		})
		switch signedOut := api.CodeOf(err) == api.Unauthenticated; {
		case signedOut && isForm:
			return s.askToSignIn(v, http.StatusForbidden, referrer(v.r), "Nothing was done. Sign in, and try again.")
		case signedOut && key == "" && s.hasSession(v.r):
			return s.render(v, http.StatusOK, "open", nil)
		case signedOut:
			return s.askToSignIn(v, http.StatusOK, v.r.URL.RequestURI(), "")
		case err != nil:
			return err
		}
		v.position = v.Position()
		if err = v.checkFormIsOwn(); err == nil {
			err = page(v)
		}
		if err != nil {
			s.renderError(v, err)
		}
		return nil
	})
}

func sessionKey(r *http.Request) string {
	if r.Method == http.MethodPost {
		return r.PostForm.Get("key")
	}
	return r.Header.Get(keyHeader)
}

// checkFormIsOwn refuses a form in a tab that was left open when someone else signed in.
func (v request) checkFormIsOwn() error {
	if madeFor := v.r.PostForm.Get("principal"); madeFor != "" && madeFor != v.ID {
		return api.Refuse(api.Conflict, "this form was made for someone else, and %s is signed in now; load its page again", v.Name)
	}
	return nil
}

// session tries each cookie of the session's name that accept passes, since a page
// on another port can plant one that the browser sends first.
func (s *site) session(r *http.Request, accept func(cookie string) bool) (app.Caller, error) {
	for _, cookie := range r.CookiesNamed(s.cookie(r, "").Name) {
		if !accept(cookie.Value) {
			continue
		}
		if caller, err := s.gate.Session(r.Context(), cookie.Value); api.CodeOf(err) != api.Unauthenticated {
			return caller, err
		}
	}
	return app.Caller{}, api.Refuse(api.Unauthenticated, "this browser is not signed in")
}

func anyCookie(string) bool { return true }

// hasSession reports whether the browser is signed in, with or without its key.
func (s *site) hasSession(r *http.Request) bool {
	_, err := s.session(r, anyCookie)
	return err == nil
}

// isPrivate reports whether the browser is at an address whose cookies only the
// holder of a certificate receives. Browsers send Secure cookies to loopback
// without one. No header counts, since whoever replays a cookie can write any.
func (s *site) isPrivate(r *http.Request) bool {
	host := strings.ToLower(address(r).Hostname())
	ip, _ := netip.ParseAddr(host)
	return s.isPublicTLS(r) && !ip.IsLoopback() && !strings.HasSuffix("."+host, ".localhost")
}

func (s *site) isPublicTLS(r *http.Request) bool {
	return strings.EqualFold(s.gate.PublicURL, "https://"+r.Host)
}

// cookie is named after the port, so that two servers on one host do not sign
// each other out. The session's has no suffix.
func (s *site) cookie(r *http.Request, suffix string) *http.Cookie {
	c := &http.Cookie{Name: "skillbus" + address(r).Port() + suffix, Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode}
	if r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https" || s.isPublicTLS(r) {
		c.Name, c.Secure = "__Host-"+c.Name, true
	}
	return c
}

func (s *site) sessionCookie(r *http.Request, key string) *http.Cookie {
	cookie := s.cookie(r, "")
	cookie.Value, cookie.MaxAge = app.HashSecret(key), int(lifecycle.SessionLifetime.Seconds())
	if !s.isPrivate(r) {
		cookie.Value = exposed + cookie.Value
	}
	return cookie
}

// startSession signs v's browser in under key, in place of its earlier sessions.
func (s *site) startSession(v request, key string) error {
	cookie := s.sessionCookie(v.r, key)
	if err := v.StartSession(v.r.Context(), cookie.Value); err != nil {
		return err
	}
	http.SetCookie(v.w, cookie)
	return s.endSessions(v.r, cookie.Value)
}

// endSessions ends each session that the browser has a cookie or the key of, but one.
func (s *site) endSessions(r *http.Request, except string) error {
	hash := app.HashSecret(sessionKey(r))
	sessions := []string{hash, exposed + hash}
	for _, cookie := range r.CookiesNamed(s.cookie(r, "").Name) {
		sessions = append(sessions, cookie.Value)
	}
	for _, session := range slices.DeleteFunc(sessions, func(session string) bool { return session == except }) {
		if err := s.gate.EndSession(r.Context(), session); err != nil {
			return err
		}
	}
	return nil
}

// signOut needs no key, so that it works for a browser that has lost its own.
func (s *site) signOut(v request) error {
	if caller, err := s.session(v.r, anyCookie); err == nil {
		if err := (request{Caller: caller, r: v.r}).checkFormIsOwn(); err != nil {
			return err
		}
	}
	if err := s.endSessions(v.r, ""); err != nil {
		return err
	}
	cookie := s.cookie(v.r, "")
	cookie.MaxAge = -1
	http.SetCookie(v.w, cookie)
	return v.redirect("/")
}
