package pages_test

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/nats-io/nats.go"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/store"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

// behindLossyProxy puts the browser behind a proxy. The function that it returns
// presses a button, and has the proxy lose the server's reply.
func (b *browser) behindLossyProxy() (loseReply func(button string)) {
	var lose atomic.Bool
	proxy := httputil.NewSingleHostReverseProxy(testenv.Must(url.Parse(b.server.URL))(b.t))
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodPost || !lose.Swap(false) {
			proxy.ServeHTTP(w, r)
			return
		}
		proxy.ServeHTTP(httptest.NewRecorder(), r)
		http.Error(w, "the reply was lost", http.StatusBadGateway)
	}))
	b.t.Cleanup(func() { front.CloseClientConnections(); front.Close() })
	b.server = &testenv.Server{URL: front.URL}
	return func(button string) {
		lose.Store(true)
		b.confirm(button)
		b.wantText("body", "the reply was lost")
	}
}

func (b *browser) confirm(button string) {
	b.t.Helper()
	b.wantText(button, "")
	b.eval("window.confirm = () => true")
	b.click(button)
}

// shownToken is the token on the page, which must work and outlast a reload.
func (b *browser) shownToken(s *testenv.Server) string {
	b.t.Helper()
	b.wantText("#issued", "")
	token := b.eval("issued.value")
	b.reload()
	if again := b.eval("window.issued?.value"); again != token {
		b.t.Fatalf("after a reload the page says: %s", b.eval("document.body.innerText"))
	}
	testenv.Must(client.New(s.URL, token).Me(b.t.Context()))(b.t)
	return token
}

// inAnotherTab runs story in a second tab of the same browser.
func (b *browser) inAnotherTab(story func(*browser)) {
	ctx, cancel := chromedp.NewContext(b.ctx)
	defer func() {
		cancel()
		testenv.Must(chromedp.Call(b.ctx, page.BringToFront, cdp.Empty{}))(b.t)
	}()
	if err := chromedp.Do(ctx, chromedp.Navigate("about:blank")); err != nil {
		b.t.Fatal(err)
	}
	story(&browser{t: b.t, ctx: ctx, server: b.server})
}

func reloadTheFirstLink(b *browser) {
	t, s := b.serve(testenv.Options{NoOwner: true})
	loseReply := b.behindLossyProxy()
	b.navigate(printedLink(s))
	loseReply("#use-link")
	b.navigate(printedLink(s))
	b.click("#use-link")
	b.wantText("h1", "")
	b.count("[role=alert]", 0)
	b.shownToken(s)
	_, code, _ := strings.Cut(printedLink(s), "=")
	if other := newHTTPClient(s); other.signIn("code", code).status != http.StatusForbidden {
		t.Error("the link worked in a second browser")
	}
}

func reloadAReplacedToken(b *browser) {
	t, s := b.serve(testenv.Options{})
	loseReply := b.behindLossyProxy()
	b.signIn("/tokens", testenv.OwnerToken)
	loseReply("#replace")
	b.reload()
	if b.eval("Boolean(window.issued)") != "true" {
		t.Fatalf("after a lost reply the page says: %s", b.eval("document.body.innerText"))
	}
	first := b.shownToken(s)

	// An owner who leaves the error page instead is still signed in.
	b.navigate("/tokens")
	loseReply("#replace")
	b.navigate("/tokens")
	b.confirm("#replace")
	b.shownToken(s)
	for _, old := range []string{testenv.OwnerToken, first} {
		if _, err := client.New(s.URL, old).Me(t.Context()); api.CodeOf(err) != api.Unauthenticated {
			t.Errorf("a replaced token gave %v", err)
		}
	}
}

func reloadACreatedToken(b *browser) {
	t, s := b.serve(testenv.Options{})
	b.navigate("/tokens")
	b.fill("#name", "research")
	b.click("#create button")
	b.shownToken(s)
	testenv.Must(s.Owner().RevokeToken(t.Context(), "research"))(t)
	b.reload()
	b.wantText("[role=alert]", "research, which has been revoked or replaced since")
	b.count("#issued, form[action='/tokens/research/revoke']", 0)
}

func signOutWithoutScriptOrKey(b *browser) {
	t, s := b.serve(testenv.Options{})
	script := func(on bool) {
		testenv.Must(chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: !on}))(t)
	}
	defer script(true)
	for _, lose := range []func(){func() { b.eval("localStorage.clear()") }, func() { script(false) }} {
		b.signIn("/login", testenv.OwnerToken) // The second session of this browser.
		lose()
		b.navigate("/")
		b.click("form[action='/logout'] button")
		b.waitFor("document.querySelector('#token') && !document.querySelector('form[action$=logout]')")
		if started, ended := s.Events("SessionStarted"), s.Events("SessionEnded"); len(ended) != len(started) {
			t.Errorf("%d of %d sessions have ended", len(ended), len(started))
		}
	}
}

func leaveATabToTheNextOwner(b *browser) {
	t, s := b.serve(testenv.Options{})
	next := s.NewToken("next", api.Owner, skill.Public)
	b.navigate("/tokens")
	b.fill("#name", "half-typ") // Otherwise a slow sign-in lets the page load itself again.
	b.inAnotherTab(func(tab *browser) { tab.signIn("/login", next) })
	b.wantText("[data-notice]", "Someone else is signed in now")
	b.confirm("#replace")
	b.waitFor("location.pathname != '/tokens'")
	testenv.Must(client.New(s.URL, next).Me(t.Context()))(t)
	b.wantText("#problem", "made for someone else")
}

func visitAnotherPort(b *browser) {
	t, s := b.serve(testenv.Options{Config: "public_url: https://skills.example.com"})
	s.Submit(s.Agent(), testenv.Skill("notes", "", "Private words."))
	cookies := make(chan string, 8)
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		cookies <- r.Header.Get("Cookie")
		w.Header().Set("Content-Type", "text/html")
		_, _ = w.Write([]byte(`<a href="` + s.URL + `/skills/notes#files">A link in a notification</a>`))
	}))
	defer other.Close()
	b.do(chromedp.Navigate(other.URL))
	cookie := <-cookies
	name := "skillbus" + testenv.Must(url.Parse(s.URL))(t).Port()
	_, value, _ := strings.Cut(cookie, name+"=")
	value, _, _ = strings.Cut(value, ";")
	for _, headers := range [][]string{
		{"Cookie", cookie},
		{"Cookie", cookie, "Skillbus-Key", value},
		{"Cookie", "__Host-skillbus=" + value, "Host", "skills.example.com", "X-Forwarded-Proto", "https"},
	} {
		for _, path := range []string{"/", "/skills/notes", "/tokens"} {
			if body := newHTTPClient(s).send(path, nil, headers...).body; strings.Contains(body, `aria-label="Main"`) {
				t.Errorf("%s can be read with %q", path, headers)
			}
		}
	}
	b.click("a")
	b.wantText("#files", "Private words.")
	b.waitFor("location.hash == '#files' && location.search.includes('digest')")
	b.inAnotherTab(func(tab *browser) {
		tab.navigate("/skills/notes")
		tab.wantText("#files", "Private words.")
	})
}

// The session is started again in the log, as if that had been 90 days ago.
func outliveASession(b *browser) {
	t, s := b.serve(testenv.Options{})
	s.Submit(s.Agent(), testenv.Skill("notes", "", "Take notes."))
	b.navigate("/skills/notes")
	s.Kill()
	s.Tamper(func(nats *bus.Bus) {
		log := testenv.Must(store.OpenLog(t.Context(), nats))(t)
		defer log.Close()
		stream := testenv.Must(nats.JetStream.Stream(t.Context(), events.Stream))(t)
		started := testenv.Must(stream.GetLastMsgForSubject(t.Context(), events.Subject(events.Server, "SessionStarted")))(t)
		testenv.Must(log.AppendCredential(t.Context(), started.Header.Get("Skillbus-Secret-Hash"), func(*lifecycle.State) (events.Data, error) {
			return &events.SessionStarted{Token: lifecycle.BuiltInOwner, Expires: time.Now()}, nil
		}))(t)
	})
	s.Start()
	b.wantText("#token", "") // The open page notices by itself.
	b.fill("#token", testenv.OwnerToken)
	b.click("#use-token")
	b.wantText("#files", "Take notes.")
}

func revokeALiveConnection(b *browser) {
	t, s := b.serve(testenv.Options{})
	token := s.NewToken("listener", api.Subscriber, skill.Confidential)
	conn := testenv.Must(s.ConnectNATS("listener", token, nats.NoReconnect()))(t)
	b.navigate("/tokens")
	if err := conn.Flush(); err != nil {
		t.Fatal(err)
	}
	b.confirm("form[action='/tokens/listener/revoke'] button")
	testenv.Eventually(t, "the connection to close", conn.IsClosed)
	if _, err := s.ConnectNATS("listener", token); err == nil {
		t.Error("the revoked token connected again")
	}
}
