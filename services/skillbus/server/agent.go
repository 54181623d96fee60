package server

import (
	"context"
	"fmt"
	"os"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/services/agent/folder"
	"github.com/skillbus/skillbus/services/agent/runner"
	"github.com/skillbus/skillbus/services/skillbus/daemon"
	"github.com/skillbus/skillbus/services/skillbus/datadir"
)

// startDefaultAgent runs --inbox, --install and --wake. They go through the
// HTTP API with the default agent's token, and so have no more rights than it.
func (s *server) startDefaultAgent(url string) error {
	agent := daemon.Agent{
		URL: url, Data: s.data,
		Token: func() string { return s.data.Read(datadir.AgentTokenFile) },
		TokenProblem: "the default agent's token does not work; " +
			"save the output of skillbus token create agent --role agent in " + s.data.Path(datadir.AgentTokenFile),
		Runner: runner.Runner{
			// SKILLBUS_TOKEN may be an owner's, left in the shell that started the server.
			Env:    runner.Environment(s.data.ConfigFile(s.ConfigFile), s.ownerToken, os.Getenv("SKILLBUS_TOKEN")),
			Access: s.WakeAccess, Data: string(s.data),
			Protected: daemon.Protected(s.data, append(folder.Paths(s.Install), s.Inbox, s.ConfigFile, s.TLSKey, s.NATS.creds)...),
			Timeout:   s.WakeTimeout, Parallel: runner.DefaultParallel,
			Report: func(api.Run, []byte) {}, // The server prints the runs' events.
		},
	}
	start := func(name, what string, part func(context.Context, *client.Client) error) {
		s.agent.Go(func(ctx context.Context) error { return agent.WithToken(ctx, name, what, part) })
	}
	if s.Inbox != "" {
		if err := os.MkdirAll(s.Inbox, 0o700); err != nil {
			return fmt.Errorf("--inbox: %w", err)
		}
		start("inbox", "--inbox", func(ctx context.Context, c *client.Client) error {
			return daemon.WatchInbox(ctx, c, []string{s.Inbox}, api.SubmitOptions{}, func(api.Receipt) {})
		})
	}
	if s.Install != "" {
		start("sync", "--install", func(ctx context.Context, c *client.Client) error {
			return daemon.WatchSkills(ctx, c, s.Install, daemon.SkillsOptions{
				Data: s.data, Inbox: s.Inbox, Report: daemon.LogChange,
				Submitted: func(r api.Receipt) { daemon.RecordOrigin(s.data, s.Install, r) },
			})
		})
	}
	if s.Wake != "" {
		command, err := agent.WakeCommand(s.Wake)
		if err != nil {
			return err
		}
		s.agent.Go(func(ctx context.Context) error {
			return agent.Wake(ctx, func(api.Run) ([]string, error) { return command, nil })
		})
	}
	if s.runs("gateway") {
		s.agent.Go(daemon.Connections{Agent: agent, Synced: s.Install, HasRunner: s.Wake != ""}.Run)
	}
	return nil
}
