package pages_test

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/security"
	"github.com/chromedp/chromedp"
	"github.com/nats-io/nats.go"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/gateway/sso"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

const (
	// publicHost is a name that the browser alone resolves, to loopback.
	publicHost   = "skills.test"
	clientSecret = "the secret: of a test's client"
	providerDir  = "testdata/provider"
	teamConfig   = `
public_url: %s
oidc:
  issuer: %s
  client_id: skillbus
  client_secret_env: OIDC_SECRET
  recheck: 1s
  grace: %s
  groups:
    platform: {role: owner}
    data-leads: {role: reviewer, scopes: [data]}
    engineering: {role: member, ceiling: INTERNAL}
`
)

// team is two gateways behind a TLS proxy, and npm's oidc-provider.
type team struct {
	*browser
	issuer  string
	cluster *testenv.Cluster
	// gateway is one of the two, for clients other than the browser.
	gateway *testenv.Server
}

func startTeam(b *browser) *team {
	t := b.t
	if _, err := os.Stat(filepath.Join(providerDir, "node_modules")); err != nil && os.Getenv("CI") != "true" {
		t.Skip("this test needs: npm ci --prefix services/gateway/pages/" + providerDir)
	}
	m, front := &team{browser: b, issuer: "http://" + testenv.FreeAddress()}, httptest.NewUnstartedServer(nil)
	b.server = &testenv.Server{URL: "https://" + strings.Replace(front.Listener.Addr().String(), "127.0.0.1", publicHost, 1)}
	m.cluster = testenv.StartCluster(t, testenv.ClusterOptions{
		DirectRoutes: true, Workers: []string{"gateway", "gateway,author,scanner,approval"},
		Config: fmt.Sprintf(teamConfig, b.server.URL, m.issuer, "1h"), Env: []string{"OIDC_SECRET=" + clientSecret},
	})
	m.gateway = &testenv.Server{URL: m.cluster.Workers[1].URL, NATSURL: m.cluster.NATSURL, T: t}
	var requests atomic.Int32
	front.Config.Handler = &httputil.ReverseProxy{
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
		Rewrite: func(r *httputil.ProxyRequest) {
			// Every sign-in begins on one gateway and ends on the other.
			n, pinned := map[string]int32{"/login/provider": 0, sso.CallbackPath: 1}[r.In.URL.Path]
			if !pinned {
				n = requests.Add(1) % 2
			}
			r.SetURL(testenv.Fixture(url.Parse(m.cluster.Workers[n].URL)))
			r.SetXForwarded()
			r.Out.Host = r.In.Host
		},
	}
	front.Config.ErrorLog = slog.NewLogLogger(slog.DiscardHandler, slog.LevelError) // The browser first refuses the certificate.
	front.StartTLS()
	t.Cleanup(func() { b.do(chromedp.Navigate("about:blank")); front.CloseClientConnections(); front.Close() })
	testenv.Must(chromedp.Call(b.ctx, security.SetIgnoreCertificateErrors, security.SetIgnoreCertificateErrorsParams{Ignore: true}))(t)
	return m
}

// start runs a command until the test ends, and returns its first line that starts with prefix.
func start(t *testing.T, cmd *exec.Cmd, output io.Reader, prefix string) string {
	t.Helper()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	var all string
	for lines := bufio.NewScanner(output); lines.Scan(); all += lines.Text() + "\n" {
		if line := strings.TrimSpace(lines.Text()); strings.HasPrefix(line, prefix) {
			go func() { _, _ = io.Copy(io.Discard, output) }()
			return line
		}
	}
	t.Fatalf("%v ended, having printed: %s", cmd.Args, all)
	return ""
}

func (m *team) startProvider() {
	cmd := exec.CommandContext(m.t.Context(), "node", filepath.Join(providerDir, "provider.mjs"), m.issuer, m.server.URL+sso.CallbackPath, clientSecret)
	start(m.t, cmd, testenv.Must(cmd.StdoutPipe())(m.t), "listening")
}

func (m *team) tellProvider(path, body string) []byte {
	res := testenv.Must(http.Post(m.issuer+path, "application/json", strings.NewReader(body)))(m.t) //nolint:bodyclose // closed below
	defer res.Body.Close()
	return testenv.Must(io.ReadAll(res.Body))(m.t)
}

func (m *team) setAccount(subject, username string, groups ...string) {
	listed := testenv.Fixture(json.Marshal(append(groups, "unlisted")))
	m.tellProvider("/accounts/"+subject, fmt.Sprintf(`{"preferred_username": %q, "name": "<i>%[1]s</i>", "groups": %s}`, username, listed))
}

// signInAs starts from a browser that neither the server nor the provider knows.
func (m *team) signInAs(subject, path string) {
	m.t.Helper()
	testenv.Must(chromedp.Call(m.ctx, network.ClearBrowserCookies, cdp.Empty{}))(m.t)
	m.navigate(path)
	m.click("#use-provider")
	m.wantText("#account", "")
	m.fill("#account", subject)
	m.click("#login")
	m.waitFor("location.hostname == '" + publicHost + "' && document.querySelector('.bar, [role=alert]')")
}

// inTerminal runs a command that signs in, and agrees in the browser. It returns
// the command's standard output.
func (m *team) inTerminal(env []string, args ...string) string {
	m.t.Helper()
	cmd := testenv.Command(m.t.Context(), m.t, append(env, "SKILLBUS_URL="+m.gateway.URL), args...)
	stdin, stdout := testenv.Must(cmd.StdinPipe())(m.t), testenv.Must(cmd.StdoutPipe())(m.t)
	address := start(m.t, cmd, testenv.Must(cmd.StderrPipe())(m.t), m.server.URL)
	m.navigate(strings.TrimPrefix(address, m.server.URL))
	listens := strings.Contains(address, "port=")
	if !listens {
		m.audit()
	}
	m.click("#sign-terminal-in")
	if listens {
		m.wantText("body", "The terminal is signed in")
	} else {
		m.wantText("#code", "")
		m.audit()
		fmt.Fprintln(stdin, m.eval("code.value"))
	}
	return strings.TrimSpace(string(testenv.Must(io.ReadAll(stdout))(m.t)))
}

// awaitToken waits until a token has a role and a ceiling, or for "" none.
func (m *team) awaitToken(token, want string) {
	m.t.Helper()
	testenv.Eventually(m.t, "a token to be "+want, func() bool {
		me, err := client.New(m.gateway.URL, token).Me(m.t.Context())
		return want == "" && api.CodeOf(err) == api.Unauthenticated || fmt.Sprint(me.Role, " ", me.Ceiling) == want
	})
}

func signInAtAProvider(b *browser) {
	m, t := startTeam(b), b.t

	// The provider is not up yet.
	m.navigate("/")
	m.click("#use-provider")
	m.wantText("[role=alert]", "did not complete the sign-in")
	m.signIn("/", testenv.OwnerToken)
	m.awaitProblem("check oidc.issuer")
	m.wantText(".hints", "SKILLBUS_URL="+m.server.URL+" skillbus connect")
	m.startProvider()

	m.setAccount("outsider", "outsider")
	m.signInAs("outsider", "/")
	m.wantText("[role=alert]", "in no group")

	m.setAccount("first", "owner", "engineering", "data-leads")
	m.signInAs("first", "/tokens")
	m.wantText(".who", "owner-2")
	m.wantText(".list", "<i>owner</i>")
	m.count(".list li", 1)
	m.count("#replace", 0)
	m.count("nav a[href='/tokens']", 1)
	m.checkCallbackNeedsItsBrowser()

	terminal := m.inTerminal(nil, "login", "--paste")
	m.awaitToken(terminal, "reviewer CONFIDENTIAL")
	code, _, _ := strings.Cut(terminal, ".")
	m.awaitToken(code+".another-terminal", "")

	home := t.TempDir()
	laptop := []string{"HOME=" + home, "SKILLBUS_DATA=" + filepath.Join(home, "data"), "SKILLBUS_URL=" + m.gateway.URL}
	m.inTerminal(laptop, "connect", "agents", "--yes")
	kept := strings.Fields(string(testenv.Must(os.ReadFile(filepath.Join(home, "data", "remote.token")))(t)))[1]
	m.awaitToken(kept, "agent CONFIDENTIAL")
	agent := testenv.Must(client.New(m.gateway.URL, kept).Me(t.Context()))(t)
	conn := testenv.Must(m.gateway.ConnectNATS(agent.Name, kept, nats.NoReconnect()))(t)
	m.gateway.Submit(client.New(m.gateway.URL, kept), testenv.Skill("notes", "", "Take notes."))
	m.gateway.Approve("notes")
	service := testenv.Command(t.Context(), t, laptop, "service", "run")
	start(t, service, testenv.Must(service.StdoutPipe())(t), "")
	awaitInstalled := func(want bool) {
		testenv.Eventually(t, fmt.Sprint("the laptop to have its skill: ", want), func() bool {
			_, err := os.Stat(filepath.Join(home, ".agents", "skills", "notes", "SKILL.md"))
			return (err == nil) == want
		})
	}
	awaitInstalled(true)

	m.setAccount("first", "renamed", "engineering")
	m.awaitToken(terminal, "member INTERNAL")
	m.awaitToken(kept, "agent INTERNAL")

	m.tellProvider("/down", "true")
	m.navigate("/")
	m.awaitProblem("answered 503")
	m.awaitToken(kept, "agent INTERNAL")
	m.tellProvider("/down", "false")

	m.setAccount("first", "renamed")
	m.wantText("#use-provider", "") // The open page notices by itself.
	m.awaitToken(kept, "")
	testenv.Eventually(t, "the agent's connection to close", conn.IsClosed)
	awaitInstalled(false)

	m.setAccount("first", "renamed", "platform")
	m.click("#use-provider")
	m.wantText(".who", "owner-2")
	m.awaitToken(kept, "agent CONFIDENTIAL")
	m.awaitToken(terminal, "")
	awaitInstalled(true)
	m.navigate("/tokens")
	m.fill("#name", "deputy")
	m.eval("create.role.value = 'reviewer'")
	m.fill("[name=scopes]", "web, data")
	m.click("#create button")
	m.wantText(".list", "reviewer of data, web")
	deputy := m.eval("issued.value")
	m.awaitToken(deputy, "reviewer "+skill.Public.String())

	m.tellProvider("/accounts/first", "null")
	m.awaitToken(deputy, "")
	m.awaitToken(kept, "")
	m.checkRefreshTokensAreSealed()

	m.setAccount("second", "renamed", "engineering")
	m.signInAs("second", "/")
	m.wantText(".who", "renamed")
	terminal = m.inTerminal(nil, "login")
	restored := m.restoreABackup()
	wantSuspensions(restored)
	restored.Wants(0, []string{"resume"}, "until their people sign in again")

	m.restart("1h", "another secret")
	m.awaitProblem("secret has changed")
	m.awaitToken(terminal, "member INTERNAL")
	m.tellProvider("/down", "true")
	m.restart("1s", clientSecret)
	wantSuspensions(m.gateway)
}

// wantSuspensions waits for the third, of someone whom the provider cannot be asked about.
func wantSuspensions(s *testenv.Server) {
	var reasons []string
	for _, e := range s.Await("PersonSuspended", 3) {
		reasons = append(reasons, e.Data.(*events.PersonSuspended).Reason)
	}
	if fmt.Sprint(reasons) != "[no_group refused unconfirmed]" {
		s.T.Errorf("people were suspended as %v", reasons)
	}
}

func (m *team) awaitProblem(text string) {
	testenv.Eventually(m.t, "a problem with "+text, func() bool {
		health, _ := m.gateway.Owner().Health(m.t.Context())
		return strings.Contains(fmt.Sprint(health), text)
	})
}

// restoreABackup starts a server with the same provider, and an hour's grace.
func (m *team) restoreABackup() *testenv.Server {
	file := filepath.Join(m.t.TempDir(), "backup")
	m.gateway.Wants(0, []string{"backup", file})
	s := testenv.Serve(m.t, testenv.Options{Config: fmt.Sprintf(teamConfig, m.server.URL, m.issuer, "1h"), Env: []string{"OIDC_SECRET=" + clientSecret}})
	s.Kill()
	s.Data = m.t.TempDir()
	s.Wants(0, []string{"restore", file, "--data", s.Data})
	s.Start()
	m.t.Cleanup(s.Kill) // before its folder is removed
	return s
}

// checkCallbackNeedsItsBrowser opens, in a client that did not begin it, a sign-in's way back.
func (m *team) checkCallbackNeedsItsBrowser() {
	stranger := newHTTPClient(m.gateway)
	if got := stranger.send(sso.CallbackPath+"?state=STATE&code=CODE", nil); !strings.Contains(got.body, "begun in another browser") {
		m.t.Errorf("the callback gave %d %s", got.status, got.body)
	}
}

func (m *team) restart(grace, secret string) {
	for _, gateway := range m.cluster.Workers {
		gateway.Stop()
	}
	gateway := m.cluster.Workers[1]
	gateway.Env = append(gateway.Env, "OIDC_SECRET="+secret)
	config := fmt.Appendf(nil, teamConfig, m.server.URL, m.issuer, grace)
	if err := cmp.Or(os.WriteFile(m.configFile(), config, 0o600), gateway.Start(), gateway.Ready(m.t.Context())); err != nil {
		m.t.Fatal(err)
	}
}

func (m *team) configFile() string {
	args := m.cluster.Workers[0].Args
	return args[slices.Index(args, "--config")+1]
}

// checkRefreshTokensAreSealed searches the store's files and the processes' output.
func (m *team) checkRefreshTokensAreSealed() {
	var issued []string
	if err := json.Unmarshal(m.tellProvider("/refresh-tokens", ""), &issued); err != nil || len(issued) < 3 {
		m.t.Fatalf("the provider issued %v: %v", issued, err)
	}
	sealed := false
	err := filepath.WalkDir(filepath.Dir(m.configFile()), func(path string, _ fs.DirEntry, _ error) error {
		data, _ := os.ReadFile(path)
		for _, match := range regexp.MustCompile(`"sealed":"([^"]+)"`).FindAllSubmatch(data, -1) {
			data, sealed = append(data, testenv.Fixture(base64.StdEncoding.DecodeString(string(match[1])))...), true
		}
		if slices.ContainsFunc(issued, func(token string) bool { return bytes.Contains(data, []byte(token)) }) {
			return fmt.Errorf("%s holds a refresh token", path)
		}
		return nil
	})
	if err != nil || !sealed {
		m.t.Errorf("found sealed tokens: %v, and: %v", sealed, err)
	}
}
