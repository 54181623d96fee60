package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/services/agent/connect"
	"github.com/skillbus/skillbus/services/agent/folder"
	"github.com/skillbus/skillbus/services/agent/treewatch"
	"github.com/skillbus/skillbus/services/internal/telemetry"
	"github.com/skillbus/skillbus/services/skillbus/term"
)

// startDefaultAgent runs --inbox, --install and --wake. They go through the
// HTTP API with the default agent's token, and so have no more rights than it.
func (s *server) startDefaultAgent(url string) error {
	c := client.New(url, s.data.read(agentTokenFile))
	if s.inbox != "" {
		if err := os.MkdirAll(s.inbox, 0o700); err != nil {
			return fmt.Errorf("--inbox: %w", err)
		}
		s.forDefaultAgent("inbox", "--inbox", func(ctx context.Context) error {
			return watchInbox(ctx, c, []string{s.inbox}, api.SubmitOptions{}, func(api.Receipt) {})
		})
	}
	if s.install != "" {
		s.forDefaultAgent("sync", "--install", func(ctx context.Context) error {
			return watchSkills(ctx, c, s.install, s.inbox, sayChange, func(api.Receipt) {})
		})
	}
	if s.wake != "" {
		if err := s.startWake(c); err != nil {
			return err
		}
	}
	if s.runs("gateway") {
		s.startConnections(c)
	}
	return nil
}

// startConnections looks after the folders that skillbus connect has set up.
// Nobody asked for them on this command line, so none may stop the gate.
func (s *server) startConnections(c *client.Client) {
	connections, err := connect.Connections(string(s.data))
	if err != nil {
		giveUp("sync", fmt.Errorf("no connected agent is served: %w", err))
	}
	installed, _ := treewatch.RealPath(s.install)
	served := map[string]bool{installed: s.install != ""}
	for _, connection := range slices.Backward(connections) {
		dir, err := filepath.EvalSymlinks(connection.Skills)
		if err != nil {
			giveUp("sync", fmt.Errorf("a connected folder is skipped: %w; run skillbus connect again, or with --undo", err))
			continue
		}
		if !served[dir] {
			served[dir] = true
			say("keeping the approved skills in " + term.Line(connection.Skills))
			s.agent.start(func(ctx context.Context) error {
				if err := watchSkills(ctx, c, dir, "", sayChange, func(api.Receipt) {}); err != nil {
					giveUp("sync", fmt.Errorf("%s is no longer kept in line: %w; put that right, and restart", dir, err))
				}
				return nil
			})
		}
		// A trigger runs once, so the latest connection's command takes it.
		if s.wake == "" && connection.Wake != "" {
			s.wake = connection.Wake
			if err := s.startWake(c); err != nil {
				giveUp("runner", fmt.Errorf("triggers wake nobody: %w; give another command with skillbus connect --wake, and restart", err))
			}
		}
	}
}

// sayChange logs a failure, since a service keeps standard error alone.
func sayChange(change folder.Change) {
	if change.Kind == folder.Failed {
		slog.Error("a skill could not be brought into line", "folder", change.Path, "error", change.Err)
	} else {
		say(term.Line(change.String()))
	}
}

// forDefaultAgent runs a part that may lose its token. The gate must then stay
// up, or no owner could put that right.
func (s *server) forDefaultAgent(name, flag string, part func(context.Context) error) {
	s.agent.start(func(ctx context.Context) error {
		err := part(ctx)
		if api.CodeOf(err) == api.Unauthenticated {
			giveUp(name, fmt.Errorf("%s has stopped, since the default agent's token does not work; "+
				"save the output of skillbus token create agent --role agent in %s, and restart", flag, s.data.path(agentTokenFile)))
			return nil
		} else if err != nil {
			return fmt.Errorf("%s: %w", flag, err)
		}
		return nil
	})
}

// giveUp tells the log, skillbus status and the pages that a part has stopped.
func giveUp(part string, err error) {
	slog.Error(err.Error())
	telemetry.StartTask(part, telemetry.StuckAfter).End(err)
}
