package server

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/services/agent/connect"
	"github.com/skillbus/skillbus/services/agent/folder"
	"github.com/skillbus/skillbus/services/agent/runner"
	"github.com/skillbus/skillbus/services/agent/treewatch"
	"github.com/skillbus/skillbus/services/internal/telemetry"
	"github.com/skillbus/skillbus/services/skillbus/daemon"
	"github.com/skillbus/skillbus/services/skillbus/datadir"
	"github.com/skillbus/skillbus/services/skillbus/term"
)

// startDefaultAgent runs --inbox, --install and --wake. They go through the
// HTTP API with the default agent's token, and so have no more rights than it.
func (s *server) startDefaultAgent(url string) error {
	s.url = url
	if s.Inbox != "" {
		if err := os.MkdirAll(s.Inbox, 0o700); err != nil {
			return fmt.Errorf("--inbox: %w", err)
		}
		s.forDefaultAgent("inbox", "--inbox", func(ctx context.Context, token string) error {
			return daemon.WatchInbox(ctx, client.New(url, token), []string{s.Inbox}, api.SubmitOptions{}, func(api.Receipt) {})
		})
	}
	if s.Install != "" {
		s.forDefaultAgent("sync", "--install", func(ctx context.Context, token string) error {
			return daemon.WatchSkills(ctx, client.New(url, token), s.Install, daemon.SkillsOptions{Inbox: s.Inbox, Report: logChange})
		})
	}
	if s.Wake != "" {
		if err := s.startWake(); err != nil {
			return err
		}
	}
	if s.runs("gateway") {
		s.startConnections()
	}
	return nil
}

// startConnections looks after the folders that skillbus connect has set up.
// Nobody asked for them on this command line, so none may stop the gate.
func (s *server) startConnections() {
	connections, err := connect.Connections(string(s.data))
	if err != nil {
		reportStopped("sync", fmt.Errorf("no connected agent is served: %w", err))
	}
	installed, _ := treewatch.RealPath(s.Install)
	served := map[string]bool{installed: s.Install != ""}
	for _, connection := range slices.Backward(connections) {
		dir, err := filepath.EvalSymlinks(connection.Skills)
		if err != nil {
			reportStopped("sync", fmt.Errorf("a connected folder is skipped: %w; run skillbus connect again, or with --undo", err))
			continue
		}
		if !served[dir] {
			served[dir] = true
			term.Log("keeping the approved skills in " + term.Line(connection.Skills))
			s.forDefaultAgent("sync", "the sync of "+dir, func(ctx context.Context, token string) error {
				err := daemon.WatchSkills(ctx, client.New(s.url, token), dir, daemon.SkillsOptions{Report: logChange})
				if err == nil || api.CodeOf(err) == api.Unauthenticated {
					return err
				}
				reportStopped("sync", fmt.Errorf("%s is no longer kept in line: %w; put that right, and restart", dir, err))
				return nil
			})
		}
		// A trigger runs once, so the latest connection's command takes it.
		if s.Wake == "" && connection.Wake != "" {
			s.Wake = connection.Wake
			if err := s.startWake(); err != nil {
				reportStopped("runner", fmt.Errorf("triggers wake nobody: %w; give another command with skillbus connect --wake, and restart", err))
			}
		}
	}
}

// logChange logs a failure, since a service's log holds only standard error.
func logChange(change folder.Change) {
	if change.Kind == folder.Failed {
		slog.Error("a skill could not be brought into line", "folder", change.Path, "error", change.Err)
	} else {
		term.Log(term.Line(change.String()))
	}
}

// forDefaultAgent runs a part with the default agent's token. While that does
// not work, the part waits for another, and the gate stays up for the owner.
func (s *server) forDefaultAgent(name, what string, part func(ctx context.Context, token string) error) {
	s.agent.Go(func(ctx context.Context) error {
		for ctx.Err() == nil {
			token := s.data.Read(datadir.AgentTokenFile)
			err := part(ctx, token)
			if err == nil {
				return nil
			}
			if api.CodeOf(err) != api.Unauthenticated {
				return fmt.Errorf("%s: %w", what, err)
			}
			s.awaitNewToken(ctx, token, name, fmt.Errorf("%s waits, since the default agent's token does not work; "+
				"save the output of skillbus token create agent --role agent in %s", what, s.data.Path(datadir.AgentTokenFile)))
		}
		return nil
	})
}

// awaitNewToken shows a part as failing until agent.token holds another token.
func (s *server) awaitNewToken(ctx context.Context, old, part string, problem error) {
	slog.Error(problem.Error())
	task := telemetry.StartTask(part, telemetry.StuckAfter)
	defer task.End(nil)
	for token := old; token == old || token == ""; token = s.data.Read(datadir.AgentTokenFile) {
		task.Report(problem)
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Second):
		}
	}
}

// reportStopped tells the log, skillbus status and the pages that a part has stopped.
func reportStopped(part string, err error) {
	slog.Error(err.Error())
	telemetry.StartTask(part, telemetry.StuckAfter).End(err)
}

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
