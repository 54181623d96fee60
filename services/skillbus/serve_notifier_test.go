package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/skillbus/skillbus/services/internal/testenv"
)

func TestLinksOfALoneNotifierReachThePages(t *testing.T) {
	t.Parallel()
	links := make(chan string, 16)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var body struct{ Link string }
		_ = json.NewDecoder(r.Body).Decode(&body)
		links <- body.Link
	}))
	defer receiver.Close()
	c := testenv.StartCluster(t, testenv.ClusterOptions{
		Workers: []string{"gateway,author,scanner", "notifier"},
		Config:  fmt.Sprintf("notify: [{type: webhook, url: %q}]", receiver.URL),
	})
	s, notifier := c.Gateway(t, 0), c.Role("notifier")[0]

	// One that starts after a gateway links straight to it.
	notifier.Stop()
	if err := notifier.Start(); err != nil {
		t.Fatal(err)
	}
	s.Submit(s.Owner(), testenv.Skill("notes", "", "Take notes."))
	link := <-links
	page, ok := strings.CutPrefix(link, s.URL)
	if !ok {
		t.Fatalf("the link is %s, want one to %s", link, s.URL)
	}

	// One that came first sends out its own address, and redirects to the gateway.
	res, err := http.DefaultTransport.RoundTrip(testenv.Must(http.NewRequest(http.MethodGet, notifier.URL+page, nil))(t))
	if err != nil {
		t.Fatal(err)
	}
	defer res.Body.Close()
	if got := res.Header.Get("Location"); got != link {
		t.Errorf("%s leads to %q, want %s", notifier.URL+page, got, link)
	}
}
