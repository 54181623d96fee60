// Package doctor says what the agents on this machine will load, and tries whether
// the parts that gate it work. It changes no skill and no setting.
package doctor

import (
	"context"
	"runtime"
	"slices"

	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/pkg/scan"
	"github.com/skillbus/skillbus/services/agent/connect"
	"github.com/skillbus/skillbus/services/agent/sandbox"
)

// Machine says where to look. Its paths are absolute.
type Machine struct {
	// Setup is what connect would be given for Claude Code, with no project.
	connect.Setup
	// Dir is the working folder, whose project is listed even if it is not connected.
	Dir     string
	Scanner *scan.Scanner
	// Dial returns an agent's client for a server, or for "" the usual one.
	Dial func(ctx context.Context, url string) (*client.Client, error)
}

// Report is the whole answer.
type Report struct {
	// OK is false if a check has failed. An ungated or flagged item is no failure.
	OK     bool    `json:"ok"`
	Items  []Item  `json:"items"`
	Checks []Check `json:"checks"`
}

// Check is the result of trying one part.
type Check struct {
	Name string `json:"name"`
	// Folder is the skills folder that it concerns, if any.
	Folder string `json:"folder,omitempty"`
	OK     bool   `json:"ok"`
	// Detail says what was found, and after a failure what to do.
	Detail string `json:"detail"`
}

// Add records a check, which has passed with this detail unless err is set.
func (r *Report) Add(name, folder, detail string, err error) {
	if err != nil {
		r.OK, detail = false, err.Error()
	}
	r.Checks = append(r.Checks, Check{name, folder, err == nil, detail})
}

// Examine tries each connection, and then lists and scans what can be loaded.
func (m Machine) Examine(ctx context.Context) Report {
	r := Report{OK: true}
	connections, err := connect.Connections(m.Data)
	places := m.places(connections)
	synced := m.syncedFolders(connections, places)
	if err == nil && len(synced) == 0 {
		err = errNothingConnected
	}
	if err != nil {
		r.Add("sync", "", "", err)
	}
	for _, c := range synced {
		detail, err := m.checkSync(ctx, c)
		r.Add("sync", c.Skills, detail, err)
		if c.Agent == connect.Claude {
			r.Add("hook", c.Skills, "it ran, asked the server, and denied a skill that is not approved", m.checkHook(ctx, c))
		}
	}
	// skillbus run needs no connection. Windows has no sandbox, which matters only to a runner.
	if runtime.GOOS != "windows" || slices.ContainsFunc(connections, func(c connect.Connection) bool { return c.Wake != "" }) {
		r.Add("sandbox", "", "a command started in it, and was denied a file, a write and two sockets", sandbox.Check(ctx))
	}
	r.Items = m.inventory(ctx, places)
	return r
}
