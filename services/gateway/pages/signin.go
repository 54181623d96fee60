package pages

import (
	"net/http"
	"net/url"
	"strconv"
	"strings"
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
}

// signedInPage gives the browser its session key, and shows a token if one was issued.
type signedInPage struct {
	Next, Key, Name, Token string
}

func (s *site) signInPage(v request) error {
	return s.render(v, http.StatusOK, "signin", signInPage{Next: localPath(v.param("next")), Code: v.param("code")})
}

func (s *site) askToSignIn(v request, status int, next, problem string) error {
	return s.render(v, status, "signin", signInPage{Next: localPath(next), Problem: problem})
}

func (s *site) signIn(v request) error {
	var owner app.Caller
	var issued string
	var err error
	if code := v.r.PostForm.Get("code"); code != "" {
		owner, issued, err = s.gate.AdmitByCode(v.r.Context(), code)
	} else {
		owner, err = s.gate.Authenticate(v.r.Context(), v.r.PostForm.Get("token"))
	}
	if err == nil {
		err = s.completeSignIn(request{Caller: owner, w: v.w, r: v.r}, issued, v.param("next"))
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

func (s *site) completeSignIn(v request, issued, next string) error {
	key, err := s.startSession(v)
	if err != nil {
		return err
	}
	return s.render(request{w: v.w, r: v.r}, http.StatusOK, "signedin",
		signedInPage{Next: localPath(next), Key: key, Name: v.Name, Token: issued})
}

// localPath keeps a sign-in from leading to another site.
func localPath(target string) string {
	u, err := url.Parse(target)
	if err != nil {
		return "/"
	}
	if !strings.HasPrefix(u.Path, "/") || strings.HasPrefix(u.Path, "//") || u.Path == "/login" {
		return "/"
	}
	return (&url.URL{Path: u.Path, RawPath: u.RawPath, RawQuery: u.RawQuery}).String()
}

// referrer is the page that held the form being posted.
func referrer(r *http.Request) string { return localPath(r.Referer()) }
