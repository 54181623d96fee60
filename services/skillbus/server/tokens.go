package server

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/services/internal/app"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/skillbus/datadir"
)

const (
	// OwnerTokenVariable names the environment variable that sets the owner's token.
	OwnerTokenVariable = "SKILLBUS_OWNER_TOKEN"
	minOwnerToken      = 32
)

// takeOwnerToken takes the owner's token out of the environment, so that no
// command that the server starts inherits it.
func takeOwnerToken() (string, error) {
	token := strings.TrimSpace(os.Getenv(OwnerTokenVariable))
	if token != "" && len(token) < minOwnerToken {
		return "", fmt.Errorf("%s has %d characters and needs %d or more; make one with: openssl rand -hex 24",
			OwnerTokenVariable, len(token), minOwnerToken)
	}
	return token, os.Unsetenv(OwnerTokenVariable)
}

func (s *server) issueFirstTokens(ctx context.Context) error {
	if s.ownerToken != "" {
		if err := s.gate.IssueBuiltIn(ctx, lifecycle.BuiltInOwner, s.ownerToken); err != nil {
			return err
		}
	}
	return s.issueDefaultAgent(ctx)
}

// issueDefaultAgent gives the default agent its token on the first start. An
// embedded server also replaces one whose file has been lost.
func (s *server) issueDefaultAgent(ctx context.Context) error {
	token := s.data.Read(datadir.AgentTokenFile)
	replace := token == "" && s.NATS.Embedded()
	var wanted bool
	s.gate.Log.View(func(state *lifecycle.State) { wanted = state.NeedsDefaultAgent(replace) })
	if !wanted {
		return nil
	}
	// The file comes first, so that a crash cannot leave a token that nobody has.
	if token == "" {
		token = app.NewToken()
		if err := s.data.Write(datadir.AgentTokenFile, token); err != nil {
			return err
		}
	}
	hash := app.HashSecret(token)
	_, err := s.gate.Log.AppendCredential(ctx, hash, func(state *lifecycle.State) (events.Data, error) {
		if !state.NeedsDefaultAgent(replace) {
			return nil, nil // Another gateway came first.
		}
		return state.IssueBuiltIn(lifecycle.DefaultAgent, hash)
	})
	return err
}
