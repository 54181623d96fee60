package pages_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/skillbus/skillbus/services/internal/testenv"
)

// browser is a headless browser with one tab on a server.
type browser struct {
	t      *testing.T
	server *testenv.Server
	// ctx is Chromium's tab, unless there is a firefox.
	ctx     context.Context
	firefox *firefox
}

// driver is all that a story may use, if it is to run in both browsers.
type driver interface {
	navigate(url string) error
	reload() error
	// evaluate returns the value of an expression as a string.
	evaluate(expression string) (string, error)
	click(selector string) error
	// press types keys, into the element with the focus if selector is empty.
	press(selector, keys string) error
}

func (b *browser) driver() driver {
	if b.firefox != nil {
		return b.firefox
	}
	return chromium{b.ctx}
}

type chromium struct{ ctx context.Context }

func (c chromium) do(steps ...chromedp.Action[chromedp.Void]) error {
	ctx, cancel := context.WithTimeout(c.ctx, time.Minute)
	defer cancel()
	return chromedp.Do(ctx, steps...)
}

func (c chromium) navigate(url string) error { return c.do(chromedp.Navigate(url)) }

func (c chromium) reload() error { return c.do(chromedp.Reload()) }

func (c chromium) evaluate(expression string) (string, error) {
	return chromedp.Run(c.ctx, chromedp.Evaluate[string]("String("+expression+")"))
}

func (c chromium) click(selector string) error { return c.do(chromedp.Click(chromedp.CSS(selector))) }

func (c chromium) press(selector, keys string) error {
	if selector == "" {
		return c.do(chromedp.KeyEvent(keys))
	}
	return c.do(chromedp.SendKeys(chromedp.CSS(selector), keys))
}

// findProgram returns the first of a browser's names that is installed.
func findProgram(t *testing.T, names ...string) string {
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	testenv.NeedProgram(t, names[0])
	return ""
}

// TestInABrowser shares one Chromium, whose start costs more than any story.
// Its cookies are shared too, as they are between two servers on one host.
func TestInABrowser(t *testing.T) {
	t.Parallel()
	program := findProgram(t, "chromium", "chromium-browser", "google-chrome", "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome")
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(program), chromedp.DisableGPU,
		chromedp.StartTimeout(time.Minute), chromedp.Flag("window-size", "1280,900"), chromedp.Flag("disable-quic", true),
		chromedp.Flag("host-resolver-rules", "MAP "+publicHost+" 127.0.0.1"), chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	ctx, cancel := chromedp.NewExecAllocator(context.Background(), options...)
	defer cancel()
	ctx, cancel = chromedp.NewContext(ctx)
	defer cancel()
	if err := chromedp.Do(ctx, chromedp.Navigate("about:blank")); err != nil {
		t.Fatal(err)
	}
	for name, story := range map[string]func(*browser){
		"session/first link": reloadTheFirstLink, "session/replace": reloadAReplacedToken, "session/create": reloadACreatedToken,
		"session/sign out": signOutWithoutScriptOrKey, "session/next owner": leaveATabToTheNextOwner, "session/other port": visitAnotherPort,
		"provider": signInAtAProvider, "session/expiry": outliveASession, "session/live connection": revokeALiveConnection,
		"sign-in": signInByLinkThenByToken, "flagged update": reviewAFlaggedUpdate, "stale page": approveFromAStalePage,
		"queue and runs": workTheQueueAndItsRuns, "markup": readASkillFullOfMarkup,
		"scopes": decideInAScope, "low ceiling": reviewWithALowCeiling, "revoked tokens": revokeTokensInThePages,
		"accessibility": auditEveryPage, "two approvers": approveTogether,
		"catalogue": chooseFromTheCatalogue, "activity": auditTheActivity,
		"stopped server": typeThroughARestart, "live pages": watchEveryPage,
		"troubled runs": dismissTroubledRuns,
		"sources":       takeSkillsFromASource,
		"blocked host":  allowABlockedHost, "feed": followTheFeed,
		"laptop": meetATeamOnlyOnceThereIsOne, "fleet": followARevocation, "erase": eraseALeak, "followed source": reviewAFollowedSource,
	} {
		t.Run(name, func(t *testing.T) { story(&browser{t: t, ctx: ctx}) })
	}
	for name, story := range historyStories {
		t.Run(name, func(t *testing.T) { story(&browser{t: t, ctx: ctx}) })
	}
}

func (b *browser) serve(o testenv.Options) (*testing.T, *testenv.Server) {
	b.server = testenv.Serve(b.t, o)
	if !o.NoOwner {
		b.signIn("/", testenv.OwnerToken)
	}
	return b.t, b.server
}

func (b *browser) signIn(path, token string) {
	b.t.Helper()
	b.navigate(path)
	b.fill("#token", token)
	b.click("#use-token")
	b.wantText(".bar", "Sign out")
}

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	b.must(chromium{b.ctx}.do(steps...))
}

func (b *browser) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

const (
	// markOldPage also tells the page that it is being left, so that it does not reload
	// itself and pass for the next. The mark is no name that an element's id could have.
	markOldPage     = "(dispatchEvent(new Event('beforeunload')), window['old page'] = true)"
	newPageIsLoaded = "!window['old page'] && document.readyState == 'complete'"
)

func (b *browser) navigate(path string) {
	b.t.Helper()
	// Navigate returns early if the page being left calls replaceState, as a live one does.
	url := b.server.URL + path
	b.waitFor(fmt.Sprintf("%q.startsWith(location.href.split('#')[0] + '#') || %s", url, markOldPage))
	b.must(b.driver().navigate(url))
	b.waitFor(newPageIsLoaded)
}

func (b *browser) click(selector string) {
	b.t.Helper()
	b.waitFor(fmt.Sprintf("document.readyState == 'complete' && [document.querySelector(%q).scrollIntoView({block: 'center'})]", selector))
	b.must(b.driver().click(selector))
}

func (b *browser) fill(selector, text string) {
	b.t.Helper()
	b.must(b.driver().press(selector, text))
}

func (b *browser) eval(expression string) string {
	b.t.Helper()
	value, err := b.driver().evaluate(expression)
	b.must(err)
	return value
}

// waitFor waits for an expression to be true, across any navigation.
func (b *browser) waitFor(expression string) {
	b.t.Helper()
	testenv.Eventually(b.t, expression, func() bool {
		met, _ := b.driver().evaluate("Boolean(" + expression + ")")
		return met == "true"
	})
}

// wantText waits until a visible element holds the text.
func (b *browser) wantText(selector, text string) {
	b.t.Helper()
	b.waitFor(fmt.Sprintf("document.readyState == 'complete' && [...document.querySelectorAll(%q)].some(e => e.checkVisibility() && e.textContent.includes(%q))", selector, text))
}

func (b *browser) count(selector string, want int) {
	b.t.Helper()
	if got := b.eval(fmt.Sprintf("document.querySelectorAll(%q).length", selector)); got != fmt.Sprint(want) {
		b.t.Errorf("the page has %s of %s, want %d", got, selector, want)
	}
}

func (b *browser) isActive(name, digest string) bool {
	active := testenv.Must(b.server.Owner().Show(b.t.Context(), name, ""))(b.t).ActiveDigest
	return active != nil && *active == digest
}

// printedLink is the path of the sign-in link that the server printed last.
func printedLink(s *testenv.Server) string {
	output := s.Output()
	return strings.Fields(output[strings.LastIndex(output, "/login?code="):])[0]
}
