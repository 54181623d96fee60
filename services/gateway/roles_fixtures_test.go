package gateway_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"slices"
	"testing"

	"github.com/nats-io/nats.go"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

// classified is in the tags, text and output of the skills that only insiders may read.
const classified = "hush-hush"

// team is a server with a caller of each role.
type team struct {
	*testenv.Server
	callers map[string]*caller
	// pages only matches an address to its pattern.
	pages *http.ServeMux
	names int
	// position is that of the last event that newEvents returned.
	position uint64
}

type caller struct {
	name, token string
	// key is that of the browser's session, if the caller can have one.
	browser *http.Client
	key     string
	// followed lists the patterns of the links that it has tried.
	followed []string
	// nats is nil unless the caller is admitted.
	nats   *nats.Conn
	faults chan error
}

func newTeam(t *testing.T) *team {
	// The provider signs nobody in. It is there so that its routes are.
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"issuer": "http://%s", "authorization_endpoint": "http://%[1]s/auth"}`, r.Host)
	}))
	t.Cleanup(provider.Close)
	options := testenv.Options{Env: []string{"OIDC_SECRET=secret"}, Config: "public_index: true\noidc: {issuer: " + provider.URL +
		", client_id: skillbus, client_secret_env: OIDC_SECRET, groups: {all: {role: member}}}"}
	w := &team{Server: testenv.Serve(t, options), callers: map[string]*caller{}, pages: http.NewServeMux()}
	for _, pattern := range routesIn(t, "pages", "sso") {
		w.pages.Handle(pattern, http.NotFoundHandler())
	}
	w.admit(signedOut[0], "no-such-token")
	for _, request := range []api.TokenRequest{
		{Name: owner[0], Role: api.Owner}, {Name: auditor[0], Role: api.Auditor}, {Name: member[0], Role: api.Member},
		{Name: reviewer[0], Role: api.Reviewer, Scopes: []string{"data", "data-source"}},
		{Name: outsider[0], Role: api.Reviewer, Scopes: []string{"other"}},
		{Name: holder[0], Role: api.Agent}, {Name: stranger[0], Role: api.Agent}, {Name: subscriber[0], Role: api.Subscriber},
	} {
		w.admit(request.Name, testenv.Must(w.Owner().CreateToken(t.Context(), request))(t).Secret)
	}
	return w
}

func (w *team) admit(name, token string) {
	c := &caller{name: name, token: token, faults: make(chan error, 1), browser: &http.Client{
		Jar:           testenv.Fixture(cookiejar.New(nil)),
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	w.callers[name], c.followed = c, []string{"GET /login"} // which browse takes for a refusal
	if slices.Contains(people, name) {
		w.inThePages(c, "POST /login", "token="+token)
	}
	var err error
	c.nats, err = w.ConnectNATS(name, token, nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { c.faults <- err }))
	if err != nil && !errors.Is(err, nats.ErrAuthorization) || err == nil && !slices.Contains(slices.Concat(agents, subscriber), name) {
		w.T.Fatalf("connecting %s to NATS gave %v", name, err)
	}
}

func (w *team) newName() string {
	w.names++
	return fmt.Sprint("item-", w.names)
}

func (w *team) newEvents() (all []events.Event) {
	for e, err := range w.Owner().Events(w.T.Context(), w.position, false) {
		all, w.position = append(all, testenv.Must(e, err)(w.T)), e.Position
	}
	return all
}

func (w *team) as(who callers) *client.Client { return client.New(w.URL, w.callers[who[0]].token) }

// values are pairs of a word in braces and what it stands for.
type values []string

func (v values) get(word string) string { return v[slices.Index(v, word)+1] }

// A fixture makes something new to act on.
type fixture func(*team) values

func (w *team) prepare(f fixture) values {
	if f == nil {
		return nil
	}
	return f(w)
}

func (w *team) describe(name string) values {
	d := testenv.Must(w.Owner().Show(w.T.Context(), name, ""))(w.T)
	activeVersion, _ := d.Active()
	_, bare := skill.SplitName(name)
	return values{
		"{full}", name, "{name}", url.PathEscape(name), "{archive}", bare + ".zip", "{digest}", d.Digest, "{active}", activeVersion.Digest,
		"{scan}", d.Version.Scan, "{revision}", fmt.Sprint(d.Revision),
	}
}

func (w *team) draft(name, text string) string {
	bundle := testenv.Skill(name, "tags: ["+text+"]", text)
	return testenv.Must(w.as(holder).Submit(w.T.Context(), bundle, api.SubmitOptions{Scope: "data", Wait: true}))(w.T).Name
}

func (w *team) activate(name, text string) string {
	full := w.draft(name, text)
	w.Approve(full)
	return full
}

func pending(w *team) values { return w.describe(w.draft(w.newName(), classified)) }

func active(w *team) values { return w.describe(w.activate(w.newName(), classified)) }

// plain is active, and may be given to anyone.
func plain(w *team) values { return w.describe(w.activate(w.newName(), "ordinary")) }

func updated(w *team) values {
	name := w.newName()
	w.activate(name, classified)
	return w.describe(w.draft(name, classified+"-again"))
}

// proposed is the member's draft, which has no scope.
func proposed(w *team) values {
	return w.describe(w.Submit(w.as(member), testenv.Skill(w.newName(), "", "Say hello.")).Name)
}

// elsewhere waits in the outsider's scope.
func elsewhere(w *team) values {
	bundle := testenv.Skill(w.newName(), "", "Say hello.")
	return w.describe(testenv.Must(w.as(stranger).Submit(w.T.Context(), bundle, api.SubmitOptions{Scope: "other", Wait: true}))(w.T).Name)
}

func published(w *team) values {
	v := plain(w)
	testenv.Must(w.Owner().Publish(w.T.Context(), v.get("{full}"), api.Publication{Published: true, Public: true}))(w.T)
	return v
}

func added(w *team) values {
	v := published(w)
	testenv.Must(w.as(stranger).Choose(w.T.Context(), v.get("{full}"), api.Choice{Added: true}))(w.T)
	return v
}

func triggered(w *team) values {
	v := active(w)
	return append(v, "{run}", testenv.Must(w.Owner().Trigger(w.T.Context(), v.get("{full}")))(w.T).ID)
}

func (v values) run() api.Run { return api.Run{Skill: v.get("{full}"), ID: v.get("{run}")} }

func running(w *team) values {
	v := triggered(w)
	testenv.Must(w.as(holder).Claim(w.T.Context(), v.run(), api.Claim{Runner: "r", Seconds: 600, Sandboxed: true}))(w.T)
	return v
}

func blocked(w *team) values {
	v := running(w)
	end := api.Ending{Runner: "r", Outcome: events.Succeeded, Output: []byte(classified), Reach: events.Reach{BlockedHosts: []string{"example.com"}}}
	testenv.Must(w.as(holder).Finish(w.T.Context(), v.run(), end))(w.T)
	return v
}

func spareToken(w *team) values {
	name := w.newName()
	w.NewToken(name, api.Agent, skill.Public)
	return values{"{name}", name}
}

func membersAgent(w *team) values {
	request := api.TokenRequest{Name: w.newName(), Role: api.Agent}
	return values{"{name}", testenv.Must(w.as(member).CreateToken(w.T.Context(), request))(w.T).Name}
}

func forMembersAgent(w *team) values {
	return append(published(w), "{agent}", membersAgent(w).get("{name}"))
}

// ownAgent gives one to each caller who can have one.
func ownAgent(w *team) values {
	name := w.newName()
	for _, who := range hosts {
		request := api.TokenRequest{Name: who + "-" + name, Role: api.Agent, Own: true}
		testenv.Must(w.as(callers{who}).CreateToken(w.T.Context(), request))(w.T)
	}
	return values{"{name}", "{me}-" + name}
}

func forOwnAgent(w *team) values { return append(published(w), "{agent}", ownAgent(w).get("{name}")) }

func machine(w *team) values {
	active(w)
	return values{"{id}", testenv.Must(w.as(holder).Report(w.T.Context(), api.Report{Host: w.newName(), Folder: "/skills"}))(w.T).ID}
}

// addSource returns once the source's one skill is scanned.
func (w *team) addSource(scope, name string) *testenv.Repository {
	repo := testenv.NewRepository(w.T)
	repo.Put(name, testenv.Skill(name, "", "Say hello."))
	repo.Commit()
	request := api.SourceRequest{Scope: scope, Repository: events.Repository{URL: repo.FileURL()}}
	testenv.Must(w.Owner().AddSource(w.T.Context(), request))(w.T)
	w.settle(scope)
	return repo
}

func (w *team) settle(scope string) {
	testenv.Eventually(w.T, "the pull", func() bool { return !testenv.Must(w.Owner().Source(w.T.Context(), scope, true))(w.T).Busy() })
}

func source(w *team) values {
	scope := w.newName()
	return values{"{scope}", scope, "{url}", w.addSource(scope, "notes").FileURL()}
}

// deletedUpstream is in a source's scope that the reviewer has.
func deletedUpstream(w *team) values {
	const scope = "data-source"
	_, _ = w.Owner().RemoveSource(w.T.Context(), scope) // There is none the first time.
	name := w.newName()
	repo := w.addSource(scope, name)
	w.Approve(scope + "/" + name)
	repo.Put(name, nil)
	repo.Commit()
	testenv.Must(w.Owner().PullSource(w.T.Context(), scope))(w.T)
	w.settle(scope)
	return w.describe(scope + "/" + name)
}
