package pages_test

import (
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

// httpClient is a browser whose only script sends the key.
type httpClient struct {
	server *testenv.Server
	client *http.Client
	key    string
}

type response struct {
	status int
	header http.Header
	body   string
}

func newHTTPClient(s *testenv.Server) *httpClient {
	return &httpClient{server: s, client: &http.Client{Jar: testenv.Fixture(cookiejar.New(nil))}}
}

// send posts the form, if there is one. Headers are pairs of name and value.
func (v *httpClient) send(path string, form url.Values, headers ...string) response {
	req := testenv.Fixture(http.NewRequest(http.MethodGet, v.server.URL+path, strings.NewReader(form.Encode())))
	if form != nil {
		req.Method = http.MethodPost
		req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	req.Header.Set("Skillbus-Key", v.key)
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	if host := req.Header.Get("Host"); host != "" {
		req.Host = host
	}
	res, err := v.client.Do(req)
	if err != nil {
		panic(err)
	}
	defer res.Body.Close()
	return response{res.StatusCode, res.Header, string(testenv.Must(io.ReadAll(res.Body))(v.server.T))}
}

func (v *httpClient) signIn(field, secret string) response {
	a := v.send("/login", url.Values{field: {secret}})
	if key := regexp.MustCompile(`data-key="(\w+)"`).FindStringSubmatch(a.body); key != nil {
		v.key = key[1]
	}
	return a
}

func (v *httpClient) isSignedIn() bool {
	return strings.Contains(v.send("/", nil).body, `aria-label="Main"`)
}

func TestGuards(t *testing.T) {
	t.Parallel()
	s := testenv.Serve(t, testenv.Options{Config: "public_url: https://skills.example.com"})
	s.Submit(s.Agent(), testenv.Skill("notes", "", "Take notes."))
	owner := newHTTPClient(s)
	owner.signIn("token", testenv.OwnerToken)

	t.Run("a signed-out client gets the sign-in page", func(t *testing.T) {
		a := newHTTPClient(s).send("/skills/notes", nil)
		if a.status != http.StatusOK || !strings.Contains(a.body, "current-password") {
			t.Errorf("%d %s", a.status, a.body)
		}
		if policy := a.header.Get("Content-Security-Policy"); !strings.Contains(policy, "frame-ancestors 'none'") || strings.Contains(policy, "unsafe") {
			t.Errorf("the policy is %q", policy)
		}
	})
	t.Run("only known hosts are answered", func(t *testing.T) {
		for host, want := range map[string]int{
			"localhost:9": 200, "[::1]:9": 200, "Skills.Example.com": 200, "rebound.example": 403, "localhost.example": 403, "192.0.2.7": 403,
		} {
			if got := owner.send("/", nil, "Host", host).status; got != want {
				t.Errorf("%s: got %d, want %d", host, got, want)
			}
		}
	})
	t.Run("a POST needs the key and this origin", func(t *testing.T) {
		cookie := owner.client.Jar.Cookies(testenv.Must(url.Parse(s.URL))(t))[0].Value
		for _, path := range []string{"/skills/notes/decisions", "/skills/notes/sharing", "/skills/notes/runs/1", "/bulk", "/dismissals", "/tokens", "/my-token", "/resume"} {
			for _, a := range []response{
				owner.send(path, url.Values{"key": {""}}),
				owner.send(path, url.Values{"key": {cookie}}),
				owner.send(path, url.Values{"key": {owner.key}}, "Sec-Fetch-Site", "same-site"),
				owner.send(path, url.Values{"key": {owner.key}}, "Origin", "http://other.example"),
			} {
				if a.status != http.StatusForbidden {
					t.Errorf("%s: got %d", path, a.status)
				}
			}
		}
		if strings.Contains(owner.send("/skills/notes", nil).body, owner.key) {
			t.Error("a page holds the key")
		}
	})
	t.Run("a bulk approval binds what was listed", func(t *testing.T) {
		listed := func(name, body string) string {
			s.Submit(s.Agent(), testenv.Skill(name, "", body))
			v := testenv.Must(s.Owner().Show(t.Context(), name, ""))(t).Version
			return name + " " + v.Digest + " " + v.Scan
		}
		drafts := []string{listed("changed", "Old."), listed("flagged", testenv.Flagged), listed("rescanned", "Same.") + "x", listed("plain", "Fine.")}
		listed("changed", "New.")
		owner.send("/bulk", url.Values{"verb": {"approve"}, "key": {owner.key}, "draft": drafts})
		if approvals := s.Events("SkillApproved"); len(approvals) != 1 || approvals[0].Subject != "plain" {
			t.Errorf("the log holds %v", approvals)
		}
	})
	t.Run("a sign-in leads to no other site", func(t *testing.T) {
		for _, next := range []string{"https://other.example/", "//other.example", "/\\other.example", "/%2Fother.example", "javascript:1"} {
			body := newHTTPClient(s).send("/login", url.Values{"token": {testenv.OwnerToken}, "next": {next}}).body
			if !regexp.MustCompile(`id="onward" href="/("|%5C)`).MatchString(body) {
				t.Errorf("%s: %s", next, body)
			}
		}
	})
	t.Run("a session ends with its token", func(t *testing.T) {
		second := newHTTPClient(s)
		second.signIn("token", s.NewToken("second", api.Owner, skill.Public))
		before := second.isSignedIn()
		testenv.Must(s.Owner().RevokeToken(t.Context(), "second"))(t)
		if !before || second.isSignedIn() {
			t.Errorf("signed in before: %v, after: %v", before, second.isSignedIn())
		}
	})
	t.Run("failures are limited, and lock no owner out", func(t *testing.T) {
		v := newHTTPClient(s)
		testenv.Eventually(t, "the limit", func() bool { return v.signIn("token", s.AgentToken()).status == http.StatusTooManyRequests })
		if v.isSignedIn() {
			t.Fatal("an agent signed in")
		}
		if v.signIn("token", testenv.OwnerToken); !v.isSignedIn() {
			t.Error("the owner is locked out")
		}
	})
}

func TestALinkKeepsTheOwnersToken(t *testing.T) {
	t.Parallel()
	s := testenv.Serve(t, testenv.Options{NoOwner: true})
	_, code, _ := strings.Cut(printedLink(s), "=")
	s.Kill()
	s.NoOwner = false
	s.Start()
	v := newHTTPClient(s)
	if a := v.signIn("code", code); !v.isSignedIn() || strings.Contains(a.body, "skb_") {
		t.Errorf("signing in gave %s", a.body)
	}
	testenv.Must(s.Owner().Tokens(t.Context()))(t)
}
