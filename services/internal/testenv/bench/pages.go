package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"

	"github.com/skillbus/skillbus/services/internal/testenv"
)

func readPage(res *http.Response, err error) string {
	defer must(res, err).Body.Close()
	page := string(must(io.ReadAll(res.Body)))
	if res.StatusCode >= 300 {
		panic(fmt.Sprintf("%s: %s\n%s", res.Request.URL, res.Status, page))
	}
	return page
}

// withKey sends a session's key, as the pages' script does.
type withKey string

func (key withKey) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Skillbus-Key", string(key))
	return http.DefaultTransport.RoundTrip(r)
}

func (s *fixture) signIn() {
	s.browser = &http.Client{Jar: must(cookiejar.New(nil))}
	welcome := readPage(s.browser.PostForm(s.server.URL+"/login", url.Values{"token": {testenv.OwnerToken}})) //nolint:bodyclose // readPage does
	s.key = regexp.MustCompile(`[A-Z2-7]{52}`).FindString(welcome)
	s.browser.Transport = withKey(s.key)
}

// address fills in FIRST and DIGEST as a command does, and RUN with the last run.
func (s *fixture) address(path string) string {
	return s.server.URL + strings.NewReplacer("FIRST", s.first, "DIGEST", s.version.Digest, "RUN", s.run.ID).Replace(path)
}

// page loads a page as a signed-in browser does, without drawing it.
func (s *fixture) page(path string) operation {
	return operation{name: "Page `" + path + "`", run: func() {
		readPage(s.browser.Get(s.address(path))) //nolint:bodyclose // readPage does
	}}
}

// form's time includes the page that it leads to.
func (s *fixture) form(path string, fields func() url.Values) operation {
	return operation{name: "Form `" + path + "`", run: func() {
		values := fields()
		values.Set("key", s.key)
		readPage(s.browser.PostForm(s.address(path), values)) //nolint:bodyclose // readPage does
	}}
}

func (s *fixture) pages() []operation {
	get, post := s.page, s.form
	empty := func() url.Values { return url.Values{} }
	return []operation{
		// A form is refused without a session, where a page would ask to sign in.
		post("/tokens", func() url.Values { return url.Values{"name": {s.unique()}, "role": {"agent"}, "ceiling": {"PUBLIC"}} }),
		post("/skills/subject/decisions", func() url.Values {
			return url.Values{"id": {s.unique()}, "verb": {"revoke"}, "digest": {s.version.Digest}, "reason": {"no"}}
		}).after(s.activate),
		post("/skills/subject/runs", empty),
		post("/skills/subject/runs/RUN", empty).after(s.runOnce),
		post("/skills/subject/publication", func() url.Values { return url.Values{"published": {"true"}} }).after(func() { s.publish(false) }),
		post("/catalog", func() url.Values {
			return url.Values{"skill": {subject}, "added": {"true"}, "agent": {agentName}}
		}).onAll().after(func() { s.choose(false) }),
		get("/login"),
		get("/"),
		get("/?status=all"),
		get("/skills/subject"),
		get("/skills/subject/file?path=SKILL.md"),
		get("/skills/subject/change?path=SKILL.md&from=FIRST"),
		get("/skills/subject/history"),
		get("/schedule").onAll(),
		get("/skills/subject/erase?digest=DIGEST").after(s.withdraw),
		get("/skills/subject/runs/RUN").after(s.runOnce),
		get("/runs"),
		get("/catalog").onAll(),
		get("/activity"),
		get("/tokens"),
		get("/live"),
		get("/healthz"),
		get("/metrics"),
	}
}
