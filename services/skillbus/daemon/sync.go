package daemon

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"runtime"
	"sync"
	"time"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/agent/connect"
	"github.com/skillbus/skillbus/services/agent/doctor"
	"github.com/skillbus/skillbus/services/agent/folder"
	"github.com/skillbus/skillbus/services/agent/fspath"
	"github.com/skillbus/skillbus/services/agent/inbox"
	"github.com/skillbus/skillbus/services/agent/report"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/telemetry"
	"github.com/skillbus/skillbus/services/skillbus/datadir"
	"github.com/skillbus/skillbus/services/skillbus/render"
	"github.com/skillbus/skillbus/services/skillbus/term"
)

// SyncOnce brings dir up to date, and tells the server what it then holds. A report
// that does not arrive is only a warning.
func SyncOnce(ctx context.Context, c *client.Client, dir string, onChange func(folder.Change)) (folder.Result, error) {
	var last folder.Holdings
	result, err := folder.Sync(ctx, c, dir, folder.Options{Report: onChange, OnHoldings: func(h folder.Holdings) { last = h }})
	if err != nil {
		return result, err
	}
	if _, err := report.Send(ctx, c, report.Build(thisMachine(datadir.Default()), last)); err != nil {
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

// SkillsOptions adjust WatchSkills.
type SkillsOptions struct {
	// Data has the connections, which say where else agents load from.
	Data datadir.Dir
	// Inbox, which the caller watches, gets the edits instead of a gated folder's own.
	Inbox string
	// HoldDrafts leaves what is in the folder's own inbox for its author to submit.
	HoldDrafts bool
	Report     func(folder.Change)
	// Submitted, which may be nil, is called for each new draft.
	Submitted func(api.Receipt)
}

// WatchSkills keeps dir up to date, and submits what is in its own inbox, also if
// dir is gated only later. Trouble with the inbox never stops the sync.
func WatchSkills(ctx context.Context, c *client.Client, dir string, o SkillsOptions) error {
	defer folder.MarkWatched(dir)()
	var helpers sync.WaitGroup
	defer helpers.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	folder.Remember(dir)
	callers, _ := fspath.Real(o.Inbox)
	watched := map[string]bool{callers: o.Inbox != ""}
	watchOwnInbox := func() {
		if inbox, gated := folder.InboxOf(dir); gated && !watched[inbox] && !o.HoldDrafts {
			watched[inbox] = true
			helpers.Go(func() { keepWatchingInbox(ctx, c, inbox, o) })
		}
	}
	watchOwnInbox()
	// A test of the whole binary has no other way to shorten its wait.
	override, _ := time.ParseDuration(os.Getenv("SKILLBUS_TEST_SYNC_STUCK_AFTER"))
	task := telemetry.StartTask("sync", cmp.Or(override, telemetry.StuckAfter))
	defer task.End(nil)
	reports := report.NewSender(thisMachine(o.Data), c)
	helpers.Go(func() { reports.Run(ctx) })
	return folder.Watch(ctx, c, dir, folder.Options{
		Inbox: o.Inbox, Heartbeat: task.Report, OnHoldings: reports.Offer,
		Report: func(change folder.Change) {
			o.Report(change)
			watchOwnInbox()
		},
	})
}

func keepWatchingInbox(ctx context.Context, c *client.Client, inbox string, o SkillsOptions) {
	const retryDelay = 5 * time.Second
	submitted := o.Submitted
	if submitted == nil {
		submitted = func(api.Receipt) {}
	}
	for reported := ""; ctx.Err() == nil; {
		err := os.MkdirAll(inbox, 0o755)
		if err == nil {
			err = WatchInbox(ctx, c, []string{inbox}, api.SubmitOptions{}, submitted)
		}
		if err == nil || api.CodeOf(err) == api.Unauthenticated { // the sync ends with that too
			return
		}
		if err.Error() != reported {
			reported = err.Error()
			render.Waiting(fmt.Errorf("the drafts in %s are not being submitted: %w", inbox, err))
		}
		task := telemetry.StartTask("inbox", telemetry.StuckAfter)
		task.Report(err)
		bus.Sleep(ctx, retryDelay)
		task.End(nil)
	}
}

// WatchInbox submits the skills under paths as they change.
func WatchInbox(ctx context.Context, c *client.Client, paths []string, options api.SubmitOptions, onReceipt func(api.Receipt)) error {
	task := telemetry.StartTask("inbox", telemetry.SlowStuckAfter)
	defer task.End(nil)
	return inbox.Watch(ctx, c, paths, inbox.Options{Submit: options, Heartbeat: task.Beat, Report: func(o inbox.Outcome) {
		switch {
		case o.Kind == inbox.Unreachable:
			render.Waiting(o.Err)
		case o.Kind == inbox.Refused:
			render.Refusal(o.Path, o.Err)
		case o.Receipt.Changed:
			render.LeftOut(o.Receipt)
			if draft, err := folder.ReadDraft(o.Path); err == nil {
				render.InstallWarnings(o.Path, skill.InstallWarnings(draft.Bundle, o.Path))
			}
			onReceipt(o.Receipt)
		}
	}})
}

// LogChange logs a failure as an error, since a service keeps standard error alone.
func LogChange(change folder.Change) {
	if change.Kind == folder.Failed {
		slog.Error("a skill could not be brought up to date", "folder", change.Path, "error", change.Err)
	} else {
		term.Log(term.Line(change.String()))
	}
}
