package doctor

import (
	"path/filepath"
	"slices"

	"github.com/skillbus/skillbus/services/agent/connect"
	"github.com/skillbus/skillbus/services/agent/folder"
	"github.com/skillbus/skillbus/services/agent/fspath"
)

// Ungated lists what agents here load without an approval, for the report of the
// skills folder dir. It scans nothing, and leaves out the folders that report themselves.
func (m Machine) Ungated(dir string) (items []Item) {
	connections, _ := connect.Connections(m.Data) // the sync of connections reports that
	places := m.places(connections)
	isOwn := func(p place) bool { return fspath.Resolve(p.dir) == dir }
	if !slices.ContainsFunc(places, isOwn) {
		places = slices.Insert(places, 0, place{kind: Skill, dir: dir})
	}
	for _, p := range places {
		if isOwn(p) || p.kind != Skill || !folder.IsWatched(p.dir) {
			p.skipsApproved = true
			items = append(items, p.items()...)
		}
	}
	return items
}

// HasHook reports whether Claude Code runs the hook for the skills in dir.
func (m Machine) HasHook(dir string) bool {
	connections, _ := connect.Connections(m.Data) // as above
	if own := filepath.Join(m.claudeHome(), "skills"); fspath.Resolve(own) == dir {
		connections = append(connections, connect.Connection{Agent: connect.Claude, Skills: own}) // the hook may be set up by hand
	}
	return slices.ContainsFunc(connections, func(c connect.Connection) bool {
		if c.Agent != connect.Claude || fspath.Resolve(c.Skills) != dir {
			return false
		}
		_, err := m.setupOf(c).InstalledHook(c)
		return err == nil && m.disablesHooks(c) == ""
	})
}

// setupOf is what connect was given for a connection to Claude Code.
func (m Machine) setupOf(c connect.Connection) connect.Setup {
	setup := m.Setup
	if setup.Project = c.Project; c.Project == "" {
		setup.ClaudeConfig = filepath.Dir(c.Skills)
	}
	return setup
}
