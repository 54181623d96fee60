package daemon

import (
	"path/filepath"
	"slices"

	"github.com/spf13/pflag"

	"github.com/skillbus/skillbus/services/agent/autostart"
	"github.com/skillbus/skillbus/services/agent/connect"
	"github.com/skillbus/skillbus/services/agent/folder"
	"github.com/skillbus/skillbus/services/agent/runner"
	"github.com/skillbus/skillbus/services/skillbus/datadir"
)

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
