package server

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/services/agent/runner"
	"github.com/skillbus/skillbus/services/internal/telemetry"
	"github.com/skillbus/skillbus/services/skillbus/daemon"
)

func (s *server) startWake() error {
	// SKILLBUS_TOKEN may be an owner's, left in the shell that started the server.
	env := runner.Environment(s.data.ConfigFile(s.ConfigFile), s.ownerToken, os.Getenv("SKILLBUS_TOKEN"))
	command, err := daemon.SplitCommand(s.Wake, env)
	if err != nil {
		return err
	}
	r := runner.Runner{
		Command: command,
		Timeout: s.WakeTimeout, Parallel: runner.DefaultParallel,
		Report: func(api.Run, []byte) {}, // The server prints the runs' events.
		Watchdog: func(limit time.Duration) func() {
			task := telemetry.StartTask("runner", limit)
			return func() { task.End(nil) }
		},
	}
	if err := r.Check(); err != nil {
		return fmt.Errorf("--wake: %w", err)
	}
	s.forDefaultAgent("runner", "--wake", func(ctx context.Context, token string) error {
		r.Client, r.Env = client.New(s.url, token), append(env, "SKILLBUS_TOKEN="+token)
		return r.Run(ctx)
	})
	return nil
}
