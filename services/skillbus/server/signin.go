package server

import (
	"context"
	"os"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/services/gateway/sso"
	"github.com/skillbus/skillbus/services/internal/config"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
)

// takeClientSecret is takeOwnerToken for the secret that the provider knows this server by.
func takeClientSecret(c *config.OIDC) (string, error) {
	if c == nil {
		return "", nil
	}
	secret, err := config.Variable("oidc.client_secret_env", c.ClientSecretEnv, os.Getenv)
	if err != nil {
		return "", err
	}
	return secret, os.Unsetenv(c.ClientSecretEnv)
}

// startSignIn records even that there is no provider. Otherwise people would keep
// rights that no gateway rechecks.
func (s *server) startSignIn(ctx context.Context) error {
	_, err := s.gate.Log.Append(ctx, events.Server, func(state *lifecycle.State) (events.Data, error) {
		return state.ConfigureSignIn(s.config.OIDC.Setting())
	})
	if err != nil || s.config.OIDC == nil {
		return err
	}
	if s.provider, err = sso.Open(ctx, s.gate, *s.config.OIDC, s.clientSecret); err != nil {
		return err
	}
	s.listeners.Go(s.provider.Run)
	return nil
}
