package app

import (
	"context"
	"time"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
)

// Decide approves, rejects or revokes a version.
func (c Caller) Decide(ctx context.Context, name string, d api.Decision) (api.Outcome, error) {
	return askAbout(ctx, c, bus.DecideCommand, name, d)
}

// Share says whether every agent receives a skill.
func (c Caller) Share(ctx context.Context, name string, sharing api.Sharing) (api.Summary, error) {
	return askAbout(ctx, c, bus.ShareCommand, name, sharing)
}

// Assign hands a skill to an agent.
func (c Caller) Assign(ctx context.Context, name string, assignment api.Assignment) (api.Summary, error) {
	return askAbout(ctx, c, bus.AssignCommand, name, assignment)
}

// Rescan applies the scanner's current rules to a skill.
func (c Caller) Rescan(ctx context.Context, name string) (api.Rescan, error) {
	return bus.RescanCommand.Ask(ctx, c.gate.Bus, c.Credential, name)
}

// rollbackScanTimeout is how long a version's description waits for its scan.
const rollbackScanTimeout = 3 * time.Second

// scanForRollback has a version that is neither pending nor active scanned by the
// rules in force, so that the owner who opens it can roll back to it. Should that
// fail, the version is shown as it is, and approving it is refused with the reason.
func (c Caller) scanForRollback(ctx context.Context, name, digest string) {
	upToDate := func(s *lifecycle.State) bool { return s.ToScanForRollback(c.Principal, name, digest) == nil }
	var skip bool
	c.gate.Log.View(func(s *lifecycle.State) { skip = upToDate(s) })
	if skip {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, rollbackScanTimeout)
	defer cancel()
	if _, err := askAbout(ctx, c, bus.ScanDecidedCommand, name, digest); err == nil {
		_ = c.gate.Log.Wait(ctx, upToDate, lifecycle.About(name))
	}
}

func askAbout[Body, Reply any](ctx context.Context, c Caller, cmd bus.Command[bus.About[Body], Reply], name string, body Body) (Reply, error) {
	return cmd.Ask(ctx, c.gate.Bus, c.Credential, bus.About[Body]{Skill: name, Body: body})
}
