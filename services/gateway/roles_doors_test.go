package gateway_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/skillbus/skillbus/services/internal/testenv"
)

// answer is what a door said to one attempt.
type answer struct {
	// refused is only for a refusal of the caller, and not of what it sent.
	succeeded, refused bool
	text               string
}

// door makes one attempt, with the row's braces filled in.
type door func(c *caller, request, body string) answer

// tryAll also fails for an entry of existing that no row covers.
func (w *team) tryAll(name string, rows []row, existing []string, through door) {
	for _, entry := range existing {
		if !slices.ContainsFunc(rows, func(r row) bool { return r.covers(entry) }) {
			w.T.Errorf("%s: %s has no row in roles_test.go", name, entry)
		}
	}
	for _, r := range rows {
		// Those who may not go first, on one fixture, which they must leave as it is.
		values := w.prepare(r.on)
		w.newEvents()
		for _, who := range everyone {
			if !slices.Contains(r.may, who) {
				w.try(name, r, who, values, through)
			}
		}
		for _, e := range w.newEvents() {
			if e.Principal != "" {
				w.T.Errorf("%s: %s appended a %s for a caller who may not", name, r.request, e.Data.Name())
			}
		}
		for i, who := range r.may {
			if i > 0 && !strings.HasPrefix(r.request, "GET ") {
				values = w.prepare(r.on)
			}
			w.try(name, r, who, values, through)
		}
	}
}

func (r row) covers(entry string) bool {
	pattern, _, _ := strings.Cut(r.request, "?")
	return pattern == entry || strings.HasPrefix(pattern, entry+".") || strings.HasSuffix(pattern, ".") && strings.HasPrefix(entry, pattern)
}

func (w *team) try(name string, r row, who string, v values, through door) {
	c := w.callers[who]
	ofFixture := strings.NewReplacer(v...)
	ofCaller := strings.NewReplacer("{me}", who, "{token}", c.token, "{new}", w.newName(), "{$}", "", "{file}", "pages.css")
	got := through(c, ofCaller.Replace(ofFixture.Replace(r.request)), ofCaller.Replace(ofFixture.Replace(r.body)))
	// A subscriber reads the events of every skill.
	mayRead := slices.Contains(insiders, who) || who == subscriber[0] && r.request == "GET /v1/events"
	if strings.Contains(got.text, classified) && !mayRead {
		w.T.Errorf("%s: %s shows %s a skill that is not theirs to read", name, r.request, who)
	}
	if r.done != "" && (got.succeeded || strings.Contains(got.text, r.done)) {
		got.succeeded = strings.Contains(got.text, r.done)
		got.refused = !got.succeeded
	}
	if may := slices.Contains(r.may, who); got.succeeded != may || got.refused == may {
		w.T.Errorf("%s: %s %s as %s: want it done: %v, got %.400s", name, r.request, r.body, who, may, summary(got.text))
	}
}

// summary drops the markup that every page has.
func summary(text string) string {
	_, main, _ := strings.Cut(text, "<h1")
	return strings.Join(strings.Fields(cmp.Or(main, text)), " ")
}

func (w *team) send(c *caller, request, body string, header http.Header) answer {
	method, path, _ := strings.Cut(request, " ")
	req := testenv.Must(http.NewRequestWithContext(w.T.Context(), method, w.URL+path, strings.NewReader(body)))(w.T)
	req.Header = header
	res, err := c.browser.Do(req)
	if err != nil {
		w.T.Fatal(err)
	}
	defer res.Body.Close()
	return answer{
		succeeded: res.StatusCode < http.StatusBadRequest,
		refused:   slices.Contains([]int{http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound, http.StatusMethodNotAllowed}, res.StatusCode),
		text:      string(testenv.Must(io.ReadAll(res.Body))(w.T)),
	}
}

func (w *team) overHTTP(c *caller, request, body string) answer {
	return w.send(c, request, body, http.Header{
		"Authorization": {"Bearer " + c.token}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"},
	})
}

func (w *team) overMCP(c *caller, tool, arguments string) answer {
	got := w.overHTTP(c, "POST /mcp",
		fmt.Sprintf(`{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": %q, "arguments": %s}}`, tool, arguments))
	if strings.Contains(got.text, `"isError":true`) {
		got.succeeded, got.refused = false, true
	}
	got.succeeded = got.succeeded && strings.Contains(got.text, `"structuredContent"`)
	return got
}

func (w *team) tools() (names []string) {
	var list struct {
		Result struct{ Tools []struct{ Name string } }
	}
	got := w.overHTTP(w.callers[owner[0]], "POST /mcp", `{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}`)
	if err := json.Unmarshal([]byte(got.text), &list); err != nil || len(list.Result.Tools) == 0 {
		w.T.Fatalf("the tools are %s", got.text)
	}
	for _, tool := range list.Result.Tools {
		names = append(names, tool.Name)
	}
	return names
}

var (
	sessionKey = regexp.MustCompile(`data-key="(\w+)"`)
	forms      = regexp.MustCompile(`<form[^>]* method="post"[^>]* action="([^"]+)`)
	links      = regexp.MustCompile(`<a [^>]*href="(/[^"#]*)`)
)

func (w *team) inThePages(c *caller, request, body string) answer {
	got := w.browse(c, request, body)
	if key := sessionKey.FindStringSubmatch(got.text); key != nil {
		c.key = key[1]
	}
	if got.succeeded && strings.HasPrefix(request, "GET ") {
		w.checkOffers(c, request, got.text)
	}
	return got
}

func (w *team) browse(c *caller, request, body string) answer {
	if strings.HasPrefix(request, "POST ") {
		body += "&key=" + c.key
	}
	got := w.send(c, request, body, http.Header{"Skillbus-Key": {c.key}, "Content-Type": {"application/x-www-form-urlencoded"}})
	if strings.Contains(got.text, "current-password") {
		return answer{refused: true, text: got.text}
	}
	return got
}

// checkOffers wants a row that lets the caller send each form of a page, and follows
// the first link of each kind that the caller is given.
func (w *team) checkOffers(c *caller, request, page string) {
	patternOf := func(method, address string) string {
		_, pattern := w.pages.Handler(testenv.Must(http.NewRequest(method, html.UnescapeString(address), nil))(w.T))
		return pattern
	}
	for _, form := range forms.FindAllStringSubmatch(page, -1) {
		pattern := patternOf(http.MethodPost, form[1])
		if !slices.ContainsFunc(pageRows, func(r row) bool { return r.covers(pattern) && slices.Contains(r.may, c.name) }) {
			w.T.Errorf("pages: %s offers %s the form %s", request, c.name, form[1])
		}
	}
	for _, link := range links.FindAllStringSubmatch(page, -1) {
		pattern := patternOf(http.MethodGet, link[1])
		if slices.Contains(c.followed, pattern) {
			continue
		}
		c.followed = append(c.followed, pattern)
		if !w.browse(c, "GET "+html.UnescapeString(link[1]), "").succeeded {
			w.T.Errorf("pages: %s offers %s the link %s", request, c.name, link[1])
		}
	}
}

// overNATS takes a token that NATS does not admit as refused everywhere.
func (w *team) overNATS(c *caller, subject, body string) answer {
	if c.nats == nil {
		return answer{refused: true}
	}
	if !strings.HasSuffix(subject, ".") {
		return w.request(c, subject, body)
	}
	for _, inCode := range subjectsInCode(w.T) {
		if strings.HasPrefix(inCode, subject) {
			if got := w.request(c, strings.TrimSuffix(inCode, ".")+"."+c.name, body); !got.refused {
				return got
			}
		}
	}
	return answer{refused: true}
}

func (w *team) request(c *caller, subject, body string) answer {
	replies, inbox := make(chan *nats.Msg, 1), c.nats.NewInbox()
	defer testenv.Must(c.nats.ChanSubscribe(inbox, replies))(w.T).Unsubscribe() //nolint:errcheck // the connection ends with the test
	if err := c.nats.PublishRequest(subject, inbox, []byte(body)); err != nil {
		w.T.Fatal(err)
	}
	select {
	case reply := <-replies:
		return answer{succeeded: !strings.HasPrefix(string(reply.Data), `{"code"`), text: subject + ": " + string(reply.Data)}
	case err := <-c.faults:
		return answer{refused: errors.Is(err, nats.ErrPermissionViolation), text: err.Error()}
	case <-time.After(time.Minute):
		return answer{text: subject + " was neither answered nor refused"}
	}
}

// routesIn reads the patterns out of the source, so that none can be missed. A path
// may be a constant of one of the packages.
func routesIn(t testing.TB, dirs ...string) (patterns []string) {
	for _, written := range literalsIn(t, `"((?:GET|POST|PUT|PATCH|DELETE) (?:/[^" ]*|" ?\+ ?[\w.]+))`, dirs...) {
		if method, constant, ok := strings.Cut(written, `"`); ok {
			name := constant[strings.LastIndexAny(constant, "+. ")+1:]
			written = method + literalsIn(t, name+` += "([^"]+)"`, dirs...)[0]
		}
		patterns = append(patterns, written)
	}
	return patterns
}

func subjectsInCode(t testing.TB) []string {
	subjects := literalsIn(t, `"(skillbus\.[a-z.-]+)"`, "../../events", "../internal/bus", "../internal/store", "natsapi")
	// That one is a key in a stream's metadata.
	return slices.DeleteFunc(subjects, func(literal string) bool { return literal == "skillbus.restoring" })
}

func literalsIn(t testing.TB, pattern string, dirs ...string) (found []string) {
	literal := regexp.MustCompile(pattern)
	for _, dir := range dirs {
		for _, file := range testenv.Must(filepath.Glob(filepath.Join(dir, "*.go")))(t) {
			if strings.HasSuffix(file, "_test.go") {
				continue
			}
			for _, match := range literal.FindAllStringSubmatch(string(testenv.Must(os.ReadFile(file))(t)), -1) {
				found = append(found, match[1])
			}
		}
	}
	if len(found) == 0 {
		t.Fatalf("%v has nothing like %s", dirs, pattern)
	}
	return slices.Compact(slices.Sorted(slices.Values(found)))
}
