package main

import (
	"io"
	"net/http"
	"net/http/httptrace"
	"os"
	"path/filepath"
	"testing"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/testenv"
	"github.com/skillbus/skillbus/services/skillbus/datadir"
)

func TestEventsNameTheirPrincipal(t *testing.T) {
	t.Parallel()
	s := testenv.Serve(t, testenv.Options{})
	s.Activate("notes", "Take notes.")
	s.NewToken("builder", api.Agent, skill.Public)
	agent, owner := testenv.Must(s.Agent().Me(t.Context()))(t), testenv.Must(s.Owner().Me(t.Context()))(t)
	if agent.Principal == "" || agent.Principal == owner.Principal {
		t.Fatalf("the principals are %q and %q", agent.Principal, owner.Principal)
	}
	for name, want := range map[string]string{"SkillCreated": agent.Principal, "SkillScanned": "", "SkillApproved": owner.Principal, "TokenCreated": owner.Principal} {
		if logged := s.Events(name); logged[len(logged)-1].Principal != want {
			t.Errorf("%s names %q, want %q", name, logged[len(logged)-1].Principal, want)
		}
	}
}

func TestATokenRevokedWhileItsBodyIsReadCreatesNothing(t *testing.T) {
	t.Parallel()
	s := testenv.Serve(t, testenv.Options{})
	body, send := io.Pipe()
	// The server says Continue when its handler, past the token check, first reads.
	ctx := httptrace.WithClientTrace(t.Context(), &httptrace.ClientTrace{Got100Continue: func() {
		go func() {
			_, err := s.Owner().RevokeToken(t.Context(), "leaked")
			_, _ = io.WriteString(send, `{"name": "spy", "role": "owner"}`)
			send.CloseWithError(err)
		}()
	}})
	request := testenv.Must(http.NewRequestWithContext(ctx, http.MethodPost, s.URL+"/v1/tokens", body))(t)
	request.Header = http.Header{
		"Authorization": {"Bearer " + s.NewToken("leaked", api.Owner, skill.Public)},
		"Content-Type":  {"application/json"}, "Expect": {"100-continue"},
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusUnauthorized {
		t.Errorf("got %s", response.Status)
	}
}

func TestInstallGoesOnWithTheDefaultAgentsNextToken(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	s := testenv.Serve(t, testenv.Options{Args: []string{"--install", folder}})
	failing := func() bool { return len(testenv.Must(s.Owner().Health(t.Context()))(t).Problems) > 0 }
	testenv.Must(s.Owner().RevokeToken(t.Context(), "agent"))(t)
	testenv.Eventually(t, "status to show that sync waits", failing)

	token := s.NewToken("agent", api.Agent, skill.Internal)
	if err := os.WriteFile(filepath.Join(s.Data, datadir.AgentTokenFile), []byte(token+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	s.Activate("notes", "Take notes.")
	testenv.Eventually(t, "the skill to arrive", func() bool {
		_, err := os.Stat(filepath.Join(folder, "notes", "SKILL.md"))
		return err == nil && !failing()
	})
}
