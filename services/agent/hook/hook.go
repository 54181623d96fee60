// Package hook holds Claude Code to what an owner approved. It objects or says
// nothing: to allow a tool would skip the user's own permission prompt.
package hook

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
)

// How long the server may take. Claude Code goes ahead if a hook times out, so
// the hook must give up first. It waits longest before it refuses a gated skill.
const (
	gatedWait = 2 * time.Second
	briefWait = 250 * time.Millisecond
)

// Hook answers the events of Claude Code.
type Hook struct {
	// Connect is called only when a skill is involved.
	Connect func() (*client.Client, error)
	// Memory is the folder that remembers which skills each session is using.
	Memory string
	// Home is the user's .claude folder, and Project the root of the project.
	Home, Project string
	// Scheduled is the skill that a runner started Claude Code for, if any.
	// ScheduledDir holds its files, and Run is the run's ID.
	Scheduled, ScheduledDir, Run string
	// ShellScript is the file that Claude Code runs before each of a session's
	// shell commands. It names one only as the session starts.
	ShellScript string
}

// objection is the hook's answer. The zero value is silence.
type objection struct {
	reason string
	// final is set if the user is not to be asked.
	final bool
}

// Answer returns what to print for one event, which is mostly nothing.
func (h Hook) Answer(ctx context.Context, event []byte) ([]byte, error) {
	in, err := parseInput(event)
	if err != nil {
		return nil, err
	}
	var o objection
	switch turn := h.turnOf(in.Session); in.Event {
	case sessionStart:
		// A runner has already chosen the environment of a scheduled run.
		if h.ShellScript != "" && h.Scheduled == "" {
			return nil, h.hideOwner(ctx)
		}
	case preToolUse:
		o = h.beforeTool(ctx, in, turn)
	case promptExpansion:
		if in.Expansion != "mcp_prompt" {
			_, o = h.load(ctx, in.Command, in.Dir, turn)
		}
	case stop, sessionEnd:
		// A subagent can outlast the turn that started it.
		if in.Event == sessionEnd || !in.hasAgentsAtWork() {
			turn.end()
		}
	}
	o.final = o.final || h.Scheduled != ""
	return o.output(in.Event), nil
}

func (h Hook) beforeTool(ctx context.Context, in input, turn turn) objection {
	if o := h.loadPlugin(ctx, in.Agent, in.Dir, turn); o.reason != "" {
		return o
	}
	inUse, err := turn.skills()
	if err != nil {
		return objection{reason: fmt.Sprintf("cannot tell which skills are in use: %v", err)}
	}
	if h.Scheduled != "" && !slices.ContainsFunc(inUse, func(u used) bool { return u.Name == h.Scheduled }) {
		grant, err := h.grant(ctx, h.Scheduled, gatedWait)
		if err == nil {
			inUse = append(inUse, used{Grant: grant, fresh: true})
			err = turn.add(used{Grant: grant})
		}
		if err != nil {
			return unchecked(h.Scheduled, err)
		}
	}
	if o := h.loadPlugin(ctx, in.callee(), in.Dir, turn); o.reason != "" {
		return o
	}
	if in.Tool == skillTool {
		// Any other skill could run commands as it loads, so that is a tool's use.
		approved, o := h.load(ctx, in.argument("skill", "command"), in.Dir, turn)
		if approved || o.reason != "" {
			return o
		}
	}
	folders := []string{h.ScheduledDir}
	for _, u := range inUse {
		folders = append(folders, u.Folders...)
	}
	if len(inUse) == 0 || in.readsOnly(folders) {
		return objection{}
	}
	use := in.use()
	// Every skill must agree, or a narrow one could widen itself by loading another.
	for _, u := range inUse {
		if o := h.check(ctx, u, use); o.reason != "" {
			return o
		}
	}
	return objection{}
}

// check holds a skill to what it was granted when it was loaded, so an update
// widens nothing. If the server answers, the use must also be allowed still.
func (h Hook) check(ctx context.Context, u used, use api.Use) objection {
	if verdict := u.Check(use); !verdict.Allowed || u.fresh {
		return objection{reason: verdict.Reason}
	}
	grant, err := h.grant(ctx, u.Name, briefWait)
	switch {
	case err == nil:
		return objection{reason: grant.Check(use).Reason}
	case api.CodeOf(err) != "":
		return objection{reason: unchecked(u.Name, err).reason}
	}
	return objection{}
}

func (h Hook) grant(ctx context.Context, name string, wait time.Duration) (api.Grant, error) {
	c, err := h.Connect()
	if err != nil {
		return api.Grant{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	if name == h.Scheduled && h.Run != "" {
		return c.RunGrant(ctx, name, h.Run)
	}
	return c.Grant(ctx, name)
}

func unchecked(name string, err error) objection {
	return objection{fmt.Sprintf("the skill %s is gated, and its approval could not be checked: %v", name, err), true}
}
