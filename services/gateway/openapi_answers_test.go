package gateway

import (
	"bytes"
	"encoding/json"
	"io"
	"mime"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

// validatingTransport is a transport that holds each request and answer to the document.
type validatingTransport struct {
	t          *testing.T
	document   document
	operations map[string]operation
	patterns   *http.ServeMux
	answered   map[string]bool
}

func newValidatingTransport(t *testing.T) *validatingTransport {
	d := parseDocument(openAPI)
	in := &validatingTransport{t: t, document: d, operations: d.operations(), patterns: http.NewServeMux(), answered: map[string]bool{}}
	for pattern := range in.operations {
		in.patterns.Handle(pattern, http.NotFoundHandler())
	}
	// Clients must allow for new fields, but today's server has none to add.
	for _, definition := range d.Components.Schemas {
		if definition.Type == "object" {
			definition.AdditionalProperties = &jsonschema.Schema{Not: &jsonschema.Schema{}}
		}
	}
	return in
}

func (in *validatingTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	_, pattern := in.patterns.Handler(req)
	op := in.operations[pattern]
	for name := range req.URL.Query() {
		if !slices.Contains(op.Parameters, parameter{name, "query"}) {
			in.t.Errorf("%s: the parameter %s is not documented", pattern, name)
		}
	}
	if req.ContentLength > 0 {
		in.check(pattern+" takes", op.RequestBody, req.Header, &req.Body)
	}
	res, err := http.DefaultTransport.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	answer := in.document.Components.Responses["refusal"]
	if res.StatusCode == http.StatusOK {
		answer, in.answered[pattern] = op.Responses["200"], true
	}
	in.check(pattern+" answers", answer, res.Header, &res.Body)
	return res, nil
}

// check reads a body, and leaves a copy in its place.
func (in *validatingTransport) check(what string, documented payload, header http.Header, body *io.ReadCloser) {
	data := testenv.Must(io.ReadAll(*body))(in.t)
	(*body).Close()
	*body = io.NopCloser(bytes.NewReader(data))
	mediaType, _, _ := mime.ParseMediaType(header.Get("Content-Type"))
	content, ok := documented.Content[mediaType]
	if !ok {
		in.t.Errorf("%s %q, which is not documented", what, mediaType)
	}
	if content.Schema == nil {
		return
	}
	schema := in.resolve(content.Schema)
	values := [][]byte{data}
	if mediaType == "application/x-ndjson" {
		values = slices.Collect(bytes.Lines(data))
	}
	for _, value := range values {
		if err := validateJSON(schema, value); err != nil {
			in.t.Errorf("%s %s\n%.600v", what, value, err)
		}
	}
}

var reference = regexp.MustCompile(schemasAt + `(\w+)`)

// resolve gives a schema only the definitions that it needs, since resolving all of
// them for each answer would take most of the test's time.
func (in *validatingTransport) resolve(schema *jsonschema.Schema) *jsonschema.Resolved {
	root := &jsonschema.Schema{AllOf: []*jsonschema.Schema{schema}, Defs: map[string]*jsonschema.Schema{}}
	var define func(*jsonschema.Schema)
	define = func(user *jsonschema.Schema) {
		for _, m := range reference.FindAllStringSubmatch(string(testenv.Must(json.Marshal(user))(in.t)), -1) {
			if _, defined := root.Defs[m[1]]; !defined {
				root.Defs[m[1]] = in.document.Components.Schemas[m[1]]
				define(root.Defs[m[1]])
			}
		}
	}
	define(schema)
	// The validator looks for definitions where JSON Schema keeps them.
	moved := bytes.ReplaceAll(testenv.Must(json.Marshal(root))(in.t), []byte(schemasAt), []byte("#/$defs/"))
	return testenv.Must(fromJSON[*jsonschema.Schema](moved).Resolve(nil))(in.t)
}

func validateJSON(schema *jsonschema.Resolved, document []byte) error {
	var value any
	if err := json.Unmarshal(document, &value); err != nil {
		return err
	}
	return schema.Validate(value)
}

func (in *validatingTransport) client(url, token string) *client.Client {
	c := client.New(url, token)
	c.HTTP.Transport = in
	return c
}

// send is for the requests that package client does not make.
func (in *validatingTransport) send(method, url, token string, body []byte) (status int, answer []byte) {
	req := testenv.Must(http.NewRequestWithContext(in.t.Context(), method, url, bytes.NewReader(body)))(in.t)
	req.Header.Set("Content-Type", "application/json")
	if token != "" {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	res, err := in.RoundTrip(req)
	if err != nil {
		in.t.Fatal(err)
	}
	defer res.Body.Close()
	return res.StatusCode, testenv.Must(io.ReadAll(res.Body))(in.t)
}

func TestRealAnswersMatchOpenAPI(t *testing.T) {
	t.Parallel()
	ctx, in, s := t.Context(), newValidatingTransport(t), testenv.Serve(t, testenv.Options{NoOwner: true})
	code := regexp.MustCompile(`login\?code=(\w+)`).FindStringSubmatch(s.Output())[1]
	ownerToken := testenv.Must(in.client(s.URL, "").Login(ctx, code))(t).Secret
	owner, agent := in.client(s.URL, ownerToken), in.client(s.URL, s.AgentToken())
	decide := func(name string, verb api.Verb, reason string) {
		v := testenv.Must(owner.Show(ctx, name, ""))(t).Version
		d := v.Decide(verb)
		d.Accept, d.Reason = v.WarningIDs(), reason
		testenv.Must(owner.Decide(ctx, name, d))(t)
	}
	// An empty list is where Go writes null, so the lists are read at each stage.
	readLists := func(names ...string) {
		testenv.Must(agent.List(ctx, api.Query{}))(t)
		testenv.Must(agent.Delivery(ctx, ""))(t)
		testenv.Must(agent.Catalog(ctx, "notion"))(t)
		testenv.Must(agent.Offers(ctx, false))(t)
		testenv.Must(owner.TroubledRuns(ctx))(t)
		testenv.Must(owner.Health(ctx))(t)
		testenv.Must(owner.Fleet(ctx, api.FleetQuery{}))(t)
		testenv.Must(owner.FleetUse(ctx))(t)
		for _, name := range names {
			testenv.Must(agent.Show(ctx, name, ""))(t)
			testenv.Must(owner.Diff(ctx, name, "", ""))(t)
			testenv.Must(agent.Grant(ctx, name))(t)
			testenv.Must(owner.Runs(ctx, name))(t)
		}
	}
	readLists()

	fields := testenv.Must(os.ReadFile(filepath.Join(testenv.Root(), "examples", "curl", "notion-tasks.json")))(t)
	_, receipt := in.send(http.MethodPost, s.URL+"/v1/drafts?wait=true", s.AgentToken(), fields)
	digest := fromJSON[api.Receipt](receipt).Digest
	testenv.Must(agent.Submit(ctx, testenv.Skill("plain", "", "Say hello."), api.SubmitOptions{Wait: true, Agent: "agent"}))(t)
	testenv.Must(agent.Submit(ctx, testenv.Skill("risky", "", testenv.Flagged), api.SubmitOptions{Wait: true}))(t)
	readLists("notion-tasks", "plain", "risky")
	for _, name := range []string{"notion-tasks", "plain", "risky"} {
		decide(name, api.Approve, "")
	}
	readLists("notion-tasks", "plain", "risky")
	decide("risky", api.Revoke, "On second thoughts.")
	testenv.Must(agent.Submit(ctx, testenv.Skill("plain", "", "Say goodbye."), api.SubmitOptions{Wait: true}))(t)
	decide("plain", api.Reject, "Too sad.")
	testenv.Must(agent.Submit(ctx, testenv.Skill("leaky", "", testenv.Flagged), api.SubmitOptions{Wait: true}))(t)
	testenv.Must(owner.Erase(ctx, "leaky", api.Erasure{Reason: "It held a password."}))(t)
	testenv.Must(owner.Show(ctx, "leaky", ""))(t)

	testenv.Must(owner.Page(ctx, api.Query{Status: api.Approved, Agent: "a", Category: "c", Tag: "t", Search: "s", After: "a"}))(t)
	selected := testenv.Must(owner.Selection(ctx, api.Query{Status: api.Approved}))(t).Skills[0]
	testenv.Must(owner.Bulk(ctx, api.Bulk{Action: api.BulkApprove, Skills: []api.Listed{selected.Listed}}))(t)
	testenv.Must(agent.Download(ctx, "notion-tasks", digest))(t)
	testenv.Must(owner.Diff(ctx, "notion-tasks", digest, digest))(t)
	testenv.Must(owner.Rescan(ctx, "plain"))(t)
	testenv.Must(agent.ProjectDelivery(ctx, "", ""))(t)
	machine := testenv.Must(agent.Report(ctx, api.Report{
		Host: "desk", Folder: "/skills", Skills: []api.Held{{Name: "notion-tasks", Digest: digest}},
		Ungated: []api.UngatedItem{{Kind: "command", Name: "ship"}},
	}))(t)
	testenv.Must(owner.Fleet(ctx, api.FleetQuery{Skill: "risky"}))(t)
	testenv.Must(owner.Fleet(ctx, api.FleetQuery{ID: machine.ID, Agent: "agent", Search: "d", Only: api.FleetBehind, After: "YQ"}))(t)
	testenv.Must(owner.ForgetMachine(ctx, machine.ID))(t)
	in.send(http.MethodGet, s.URL+"/v1/skills/plain/check?tool=exec&host=example.com&level=PUBLIC", ownerToken, nil)

	run := testenv.Must(owner.Trigger(ctx, "notion-tasks"))(t)
	readLists("notion-tasks")
	testenv.Must(agent.Claim(ctx, run, api.Claim{Runner: "test", Seconds: 600}))(t)
	testenv.Must(agent.AwaitRun(ctx, run))(t)
	testenv.Must(agent.RunGrant(ctx, run.Skill, run.ID))(t)
	testenv.Must(agent.Finish(ctx, run, api.Ending{Runner: "test", Outcome: events.Failed, Detail: "exit status 1", Output: []byte("No tasks.")}))(t)
	testenv.Must(owner.RunOutput(ctx, run))(t)

	testenv.Must(owner.CreateToken(ctx, api.TokenRequest{Name: "laptop", Role: api.Agent, Ceiling: new(skill.Internal)}))(t)
	testenv.Must(owner.Share(ctx, "plain", true))(t)
	testenv.Must(owner.Publish(ctx, "notion-tasks", api.Publication{Published: true}))(t)
	testenv.Must(owner.Choose(ctx, "notion-tasks", api.Choice{Added: true, Agent: "laptop"}))(t)
	testenv.Must(owner.Browse(ctx, api.CatalogQuery{Show: api.ShowAll, Agent: "laptop", After: "a", Limit: 1}))(t)
	testenv.Must(owner.Assign(ctx, "plain", "laptop"))(t)
	testenv.Must(owner.RevokeToken(ctx, "laptop"))(t)
	callSources(t, owner)
	testenv.Must(owner.Tokens(ctx))(t)
	testenv.Must(owner.Me(ctx))(t)
	testenv.Must(in.client(s.URL, "").SignIn(ctx))(t)
	testenv.Must(owner.Activity(ctx, api.ActivityQuery{By: "owner", Skill: "plain", From: "2020-01-01", To: "2999-01-01", Limit: 1}))(t)
	testenv.Must(owner.ExportActivity(ctx, api.ActivityQuery{}, api.ExportJSON))(t).Close()
	testenv.Must(owner.Verify(ctx))(t)
	testenv.Must(owner.Backup(ctx))(t).Close()
	testenv.Must(owner.Resume(ctx))(t)
	readLists("notion-tasks", "plain", "risky")

	for e, err := range owner.Events(ctx, 0, false) {
		name := testenv.Must(e, err)(t).Data.Name()
		if err := validateJSON(testenv.Must(testenv.EventSchema(name).Resolve(nil))(t), testenv.Must(json.Marshal(e))(t)); err != nil {
			t.Errorf("a real %s does not match its schema: %v", name, err)
		}
	}
	if _, served := in.send(http.MethodGet, s.URL+"/v1/openapi.yaml", "", nil); !bytes.Equal(served, openAPI) {
		t.Error("the server's document is not openapi.yaml")
	}
	for pattern, op := range in.operations {
		if !in.answered[pattern] {
			t.Errorf("this test gets no answer from %s", pattern)
		}
		method, path, _ := strings.Cut(strings.NewReplacer("{", "", "}", "").Replace(pattern), " ")
		if status, _ := in.send(method, s.URL+path, "", nil); (status == http.StatusUnauthorized) != (op.Security == nil) {
			t.Errorf("%s answers %d to a request without a token", pattern, status)
		}
	}
}

func callSources(t *testing.T, owner *client.Client) {
	ctx, repo := t.Context(), testenv.NewRepository(t)
	repo.Put("notes", testenv.Skill("notes", "", "Take notes."))
	repo.Commit()
	testenv.Must(owner.AddSource(ctx, api.SourceRequest{Scope: "team", Repository: events.Repository{URL: repo.FileURL()}}))(t)
	testenv.Must(owner.Source(ctx, "team", true))(t)
	draft := testenv.Must(owner.Show(ctx, "team/notes", ""))(t).Version
	testenv.Must(owner.Decide(ctx, "team/notes", draft.Decide(api.Approve)))(t)
	repo.Put("notes", nil)
	repo.Commit()
	testenv.Must(owner.PullSource(ctx, "team"))(t)
	testenv.Must(owner.Source(ctx, "team", true))(t)
	testenv.Must(owner.Keep(ctx, "team/notes"))(t)
	testenv.Must(owner.Sources(ctx))(t)
	testenv.Must(owner.RemoveSource(ctx, "team"))(t)
}
