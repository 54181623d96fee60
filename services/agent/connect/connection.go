// Package connect sets an agent up to work through the gate, and undoes that.
// Both are first a [Plan], so that the owner sees the change before it is made.
package connect

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/skillbus/skillbus/services/agent/atomicfile"
	"github.com/skillbus/skillbus/services/agent/fspath"
)

const connectionsFile = "connections.json"

// Connection is one skills folder that serve or the service looks after.
type Connection struct {
	Skills string `json:"skills"`
	Agent  Agent  `json:"agent,omitempty"`
	// Project is the root of the project, or "" for a personal connection.
	Project string `json:"project,omitempty"`
	// Server is the address of another machine's server, if it uses one.
	Server string `json:"server,omitempty"`
	// Tracked allows changes to what git tracks.
	Tracked bool `json:"tracked,omitempty"`
	// Hook is the command that was written to Claude Code's settings.
	Hook string `json:"hook,omitempty"`
	// Wake is the command for triggers, as serve --wake takes it.
	Wake string `json:"wake,omitempty"`
	// Made lists the files and JSON containers that did not exist before, so
	// that an undo removes those and no others.
	Made []string `json:"made,omitempty"`
}

// Connections returns those recorded in a data folder, oldest first.
func Connections(data string) ([]Connection, error) {
	path := filepath.Join(data, connectionsFile)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var all []Connection
	if err := json.Unmarshal(text, &all); err != nil {
		return nil, fmt.Errorf("%s is damaged (%w); delete it and run skillbus connect again", path, err)
	}
	for i := range all {
		if all[i].Agent == "" {
			all[i].upgrade()
		}
	}
	return all, nil
}

// upgrade fills in what the first release did not record. It never asked about git.
func (c *Connection) upgrade() {
	parent := filepath.Dir(c.Skills)
	home, _ := os.UserHomeDir() // without one, every folder is a project's
	inProject := filepath.Dir(parent) != home
	switch c.Tracked = true; filepath.Base(parent) {
	case ".agents":
		c.Agent = Agents
	case ".triggerfish":
		c.Agent, inProject = Triggerfish, false
	default:
		c.Agent, inProject = Claude, inProject && fspath.Exists(filepath.Join(parent, localSettings))
	}
	if inProject {
		c.Project = filepath.Dir(parent)
	}
}

// replaceConnection replaces the connection of a skills folder, or removes it if
// with is empty.
func replaceConnection(data, skills string, with ...Connection) error {
	all, err := Connections(data)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(all, func(c Connection) bool { return c.Skills == skills }); i >= 0 {
		all = slices.Replace(all, i, i+1, with...)
	} else {
		all = append(all, with...)
	}
	path := filepath.Join(data, connectionsFile)
	if len(all) == 0 {
		return os.Remove(path)
	}
	text, err := json.MarshalIndent(all, "", "  ")
	if err != nil {
		return err
	}
	return atomicfile.Update(path, append(text, '\n'), 0o600)
}
