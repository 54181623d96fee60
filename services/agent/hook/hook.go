// Package hook limits Claude Code to what an owner approved. It denies, asks or
// prints nothing. It never allows, which would skip the user's permission prompt.
package hook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
)

// How long the server may take. Claude Code goes ahead if a hook times out, so
// the hook must time out first. The longer timeout is for requests whose failure
// denies a gated skill.
const (
	gatedTimeout = 2 * time.Second
	shortTimeout = 250 * time.Millisecond
)

// Hook answers the events of Claude Code.
type Hook struct {
	// Connect is called only when a skill is involved.
	Connect func() (*client.Client, error)
	// TurnsDir remembers which skills each session is using.
	TurnsDir string
	// RefusalsDir remembers what the server has refused since a sync.
	RefusalsDir string
	// OfflineFor is how long after a sync its grants stand in for a server that is away.
	OfflineFor time.Duration
	// Home is the user's .claude folder, and Project the root of the project.
	Home, Project string
	// Scheduled is the skill that a runner started Claude Code for, if any.
	// ScheduledDir holds its files, and Run is the run's ID.
	Scheduled, ScheduledDir, Run string
	// ShellScript is the file that Claude Code runs before each of a session's
	// shell commands. Claude Code sets it only for SessionStart.
	ShellScript string
	// Timeout, if set, is how long the server may take over any request.
	Timeout time.Duration
}

// denial is why a call is blocked. The zero value lets the call proceed.
type denial struct {
	reason string
	// final denies the call outright. Otherwise the user is asked.
	final bool
}

// Answer returns what to print for one event, or nil to let it proceed.
func (h Hook) Answer(ctx context.Context, event []byte) ([]byte, error) {
	in, err := parseInput(event)
	if err != nil {
		return nil, err
	}
	var d denial
	switch turn := h.turnOf(in.Session); in.Event {
	case sessionStart:
		// A runner has already chosen the environment of a scheduled run.
		if h.ShellScript != "" && h.Scheduled == "" {
			return nil, h.unsetOwnerToken(ctx)
		}
	case preToolUse:
		d = h.beforeTool(ctx, in, turn)
	case promptExpansion:
		if in.Expansion != "mcp_prompt" {
			_, d = h.load(ctx, in.Command, in.Dir, turn)
		}
	case stop, sessionEnd:
		// A subagent can outlast the turn that started it.
		if in.Event == sessionEnd || !in.hasRunningAgents() {
			turn.end()
		}
	}
	d.final = d.final || h.Scheduled != ""
	return d.output(in.Event), nil
}

func (h Hook) beforeTool(ctx context.Context, in input, turn turn) denial {
	if d := h.loadPlugin(ctx, in.Agent, in.Dir, turn); d.reason != "" {
		return d
	}
	active, err := turn.skills()
	if err != nil {
		return denial{reason: fmt.Sprintf("cannot tell which skills are in use: %v", err)}
	}
	if h.Scheduled != "" && !slices.ContainsFunc(active, func(inUse activeSkill) bool { return inUse.Name == h.Scheduled }) {
		grant, err := h.grant(ctx, h.Scheduled, gatedTimeout)
		if err == nil {
			active = append(active, activeSkill{Grant: grant, fresh: true})
			err = turn.add(activeSkill{Grant: grant})
		}
		if err != nil {
			return denyUnchecked(h.Scheduled, err)
		}
	}
	if d := h.loadPlugin(ctx, in.callee(), in.Dir, turn); d.reason != "" {
		return d
	}
	if in.Tool == skillTool {
		// An unapproved skill can run commands as it loads, so loading it is checked
		// like any other tool call.
		approved, d := h.load(ctx, in.argument("skill", "command"), in.Dir, turn)
		if approved || d.reason != "" {
			return d
		}
	}
	folders := []string{h.ScheduledDir}
	for _, inUse := range active {
		folders = append(folders, inUse.Folders...)
	}
	if len(active) == 0 || in.readsOnly(folders) {
		return denial{}
	}
	use := in.Use()
	// Every skill must agree, or a narrow one could widen itself by loading another.
	for _, inUse := range active {
		if d := h.check(ctx, inUse, use); d.reason != "" {
			return d
		}
	}
	return denial{}
}

// check tests a use against the grant from when the skill was loaded, so that an
// update cannot widen it, and against the current grant if the server answers.
func (h Hook) check(ctx context.Context, inUse activeSkill, use api.Use) denial {
	if verdict := inUse.Check(use); !verdict.Allowed || inUse.fresh {
		return denial{reason: verdict.Reason}
	}
	grant, err := h.grant(ctx, inUse.Name, shortTimeout)
	if !isAway(err) && inUse.Name != h.Scheduled && !sameGrant(inUse.Grant, grant) {
		h.recordRefusal(inUse.Name)
	}
	switch {
	case err == nil:
		return denial{reason: grant.Check(use).Reason}
	case api.IsRefused(err) || api.IsHeld(err), api.CodeOf(err) != "" && h.Scheduled != "":
		return denial{reason: denyUnchecked(inUse.Name, err).reason}
	}
	return denial{}
}

func (h Hook) grant(ctx context.Context, name string, wait time.Duration) (api.Grant, error) {
	c, err := h.Connect()
	if err != nil {
		return api.Grant{}, noClientError{err}
	}
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(h.Timeout, wait))
	defer cancel()
	if name == h.Scheduled && h.Run != "" {
		return c.RunGrant(ctx, name, h.Run)
	}
	grant, err := c.Grant(ctx, name)
	if api.CodeOf(err) == api.Unauthenticated || api.IsHeld(err) {
		h.recordRefusal(everySkill)
	}
	return grant, err
}

func denyUnchecked(name string, err error) denial {
	return denial{fmt.Sprintf("the skill %s is gated, and its approval could not be checked: %v", name, err), true}
}

// unsetOwnerToken adds to ShellScript, so that the shell does not inherit an owner's
// token. SKILLBUS_TOKEN stays only if it is known to be an agent's.
func (h Hook) unsetOwnerToken(ctx context.Context) error {
	line := "\nunset SKILLBUS_OWNER_TOKEN"
	if os.Getenv("SKILLBUS_TOKEN") != "" && !h.isAgent(ctx) {
		line += " SKILLBUS_TOKEN"
	}
	file, err := os.OpenFile(h.ShellScript, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(line + "\n")
	return errors.Join(err, file.Close())
}

func (h Hook) isAgent(ctx context.Context) bool {
	c, err := h.Connect()
	if err != nil {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(h.Timeout, gatedTimeout))
	defer cancel()
	me, err := c.Me(ctx)
	return err == nil && me.Role == api.Agent
}
