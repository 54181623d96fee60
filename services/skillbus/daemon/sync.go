package daemon

import (
	"context"
	"fmt"
	"os"
	"runtime"

	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/services/agent/connect"
	"github.com/skillbus/skillbus/services/agent/doctor"
	"github.com/skillbus/skillbus/services/agent/folder"
	"github.com/skillbus/skillbus/services/agent/report"
	"github.com/skillbus/skillbus/services/skillbus/datadir"
	"github.com/skillbus/skillbus/services/skillbus/term"
)

// SyncOnce brings dir up to date, and tells the server what it then holds. A report
// that does not arrive is only a warning.
func SyncOnce(ctx context.Context, c *client.Client, dir string, onChange func(folder.Change)) (folder.Result, error) {
	var last folder.Holdings
	result, err := folder.Sync(ctx, c, dir, folder.Options{Report: onChange, Holds: func(h folder.Holdings) { last = h }})
	if err != nil {
		return result, err
	}
	data, _ := datadir.Find("") // without one, nothing is connected
	if _, err := report.Send(ctx, c, report.Build(thisMachine(data), last)); err != nil {
		fmt.Fprintln(os.Stderr, term.Warn("The server was not told what the folder holds:"), term.Line(err.Error()))
	}
	return result, nil
}

// thisMachine has no working folder of its own, so that a report is the same
// wherever sync was started.
func thisMachine(data datadir.Dir) doctor.Machine {
	home, _ := os.UserHomeDir() // without one, only connected folders are looked at
	return doctor.Machine{Dir: home, Setup: connect.Setup{
		Agent: connect.Claude, Home: home, ClaudeConfig: os.Getenv("CLAUDE_CONFIG_DIR"), Data: string(data), Windows: runtime.GOOS == "windows",
	}}
}
