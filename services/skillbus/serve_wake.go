package main

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/shell"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/services/agent/runner"
	"github.com/skillbus/skillbus/services/internal/telemetry"
)

func (s *server) startWake() error {
	// SKILLBUS_TOKEN may be an owner's, left in the shell that started the server.
	env := runner.Environment(s.data.configFile(s.configFile), s.ownerToken, os.Getenv("SKILLBUS_TOKEN"))
	command, err := wakeWords(s.wake, env)
	if err != nil {
		return err
	}
	r := runner.Runner{
		Command: command,
		Timeout: s.wakeTimeout, Parallel: runner.DefaultParallel,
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

// wakeWords splits a command as a shell would. A run's own variables are not
// set yet, so they are left as they are for a shell that the command may start.
func wakeWords(command string, env []string) ([]string, error) {
	variables := expand.ListEnviron(env...)
	words, err := shell.Fields(command, func(name string) string {
		if strings.HasPrefix(name, "SKILLBUS_") {
			return "${" + name + "}"
		}
		return variables.Get(name).String()
	})
	if err != nil {
		return nil, fmt.Errorf("--wake: %w; the command is started without a shell, so for pipes and redirections use: sh -c '...'", err)
	}
	return words, nil
}
