package daemon

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/shell"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/services/agent/autostart"
	"github.com/skillbus/skillbus/services/agent/connect"
	"github.com/skillbus/skillbus/services/agent/folder"
	"github.com/skillbus/skillbus/services/agent/runner"
	"github.com/skillbus/skillbus/services/internal/telemetry"
	"github.com/skillbus/skillbus/services/skillbus/datadir"
	"github.com/skillbus/skillbus/services/skillbus/term"
)

// Agent is this machine's agent, for which serve or the service keeps sync and a
// runner going. They use the HTTP API with its token, and have no more rights than it.
type Agent struct {
	URL  string
	Data datadir.Dir
	// Token reads the token afresh. TokenProblem says that it does not work, and
	// how to replace it.
	Token        func() string
	TokenProblem string
	// Runner has the settings of its runs. Each part adds the client and the command.
	Runner runner.Runner
}

// WithToken runs a part with the agent's token. While that does not work, the part
// shows as failing and waits for another, or for a paused one to resume.
func (a Agent) WithToken(ctx context.Context, name, what string, part func(context.Context, *client.Client) error) error {
	return a.withToken(ctx, name, what, func(token string) error { return part(ctx, client.New(a.URL, token)) })
}

func (a Agent) withToken(ctx context.Context, name, what string, part func(token string) error) error {
	for ctx.Err() == nil {
		token := a.Token()
		err := part(token)
		if err == nil {
			return nil
		}
		if api.CodeOf(err) != api.Unauthenticated {
			return fmt.Errorf("%s: %w", what, err)
		}
		problem, hasResumed := a.TokenProblem, func() bool { return false }
		if api.IsPaused(err) {
			problem, hasResumed = term.Line(err.Error()), pauseEnded(ctx, client.New(a.URL, token))
		}
		showFailure(ctx, name, fmt.Errorf("%s waits: %s", what, problem), func() bool {
			now := a.Token()
			return now != token && now != "" || hasResumed()
		})
	}
	return nil
}

// WakeCommand splits a wake command, and checks that it can be started.
func (a Agent) WakeCommand(wake string) ([]string, error) {
	command, err := SplitCommand(wake, a.Runner.Env)
	if err != nil {
		return nil, err
	}
	if err := a.Runner.Check(command); err != nil {
		return nil, fmt.Errorf("--wake: %w", err)
	}
	return command, nil
}

// Wake carries out the agent's runs, each with the command that commandFor returns.
func (a Agent) Wake(ctx context.Context, commandFor func(api.Run) ([]string, error)) error {
	r := a.Runner
	r.Command = commandFor
	r.Watchdog = func(limit time.Duration) func() {
		task := telemetry.StartTask("runner", limit)
		return func() { task.End(nil) }
	}
	return a.withToken(ctx, "runner", "the runner", func(token string) error {
		r.Client, r.Env = client.New(a.URL, token), append(slices.Clone(a.Runner.Env), "SKILLBUS_TOKEN="+token)
		return r.Run(ctx)
	})
}

// AddAccessFlags adds the flags that say what the agent itself may reach in a run.
func AddAccessFlags(flags *pflag.FlagSet, prefix string, a *runner.Access) {
	flags.StringSliceVar(&a.Hosts, prefix+"allow-host", nil, "a `HOST` that the agent needs in every run, such as its model's")
	flags.StringSliceVar(&a.Read, prefix+"allow-read", nil, "a `PATH` that the agent needs to read in every run")
	flags.StringSliceVar(&a.Env, prefix+"allow-env", nil, "a `VAR` that the agent needs in every run, from skillbus secret or the environment")
	flags.BoolVar(&a.NoSandbox, prefix+"no-sandbox", false, "run skills with all of your own rights and environment")
}

// Protected returns a function that lists what a runner must keep from every run:
// the given paths, the service's files, and the skills folders and projects that this machine knows.
func Protected(data datadir.Dir, paths ...string) func() ([]string, error) {
	return func() ([]string, error) {
		connections, err := connect.Connections(string(data))
		all := slices.Concat(paths, autostart.Files())
		for _, dir := range folder.Known() {
			all = append(all, folder.Paths(dir)...)
		}
		for _, c := range connections {
			all = append(all, folder.Paths(c.Skills)...)
			if agentFolder := filepath.Dir(c.Skills); c.Project != "" {
				all = append(all, agentFolder, filepath.Join(c.Project, ".mcp.json"))
			}
		}
		return all, err
	}
}

// SplitCommand splits a command as a shell would. A run's own variables are not
// set yet, so they are left as they are for a shell that the command may start.
func SplitCommand(command string, env []string) ([]string, error) {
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
