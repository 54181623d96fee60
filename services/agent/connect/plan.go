package connect

import (
	"cmp"
	_ "embed" // for the bundled skill
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/agent/folder"
)

// AuthoringSkill is the name of the bundled skill, which teaches an agent to
// write and submit skills.
const AuthoringSkill = "skillbus-authoring"

//go:embed skillbus-authoring/SKILL.md
var authoringText []byte

// Agent is a kind of agent that can be connected.
type Agent string

// The agents.
const (
	Claude      Agent = "claude"
	Agents      Agent = "agents" // all that read .agents/skills
	Triggerfish Agent = "triggerfish"
)

// Setup says what to connect to what. Its paths are absolute.
type Setup struct {
	Agent Agent
	Home  string
	// Project is the project to connect, or "" for all of the user's.
	Project string
	// ClaudeConfig is CLAUDE_CONFIG_DIR, if that is set.
	ClaudeConfig string
	// Binary is this program, and Data the local data folder.
	Binary, Data string
	// Env is what Binary needs to find the server. It holds no token.
	Env map[string]string
	// Wake replaces the agent's usual wake command.
	Wake string
}

// Step is one change to one place.
type Step struct {
	Path    string
	Changes []string
	apply   func() error
}

// Plan is what is left to do. It has no steps if nothing needs to change.
type Plan struct {
	Connection
	Steps []Step
}

// Apply takes the steps. After a failure, a new plan holds the rest.
func (p Plan) Apply() error {
	for _, step := range p.Steps {
		if err := step.apply(); err != nil {
			return err
		}
	}
	return nil
}

func (p *Plan) add(path string, apply func() error, changes ...string) {
	if len(changes) > 0 {
		p.Steps = append(p.Steps, Step{path, changes, apply})
	}
}

// Connect plans the connection. It changes nothing.
func (s Setup) Connect() (Plan, error) {
	p, before, err := s.start()
	if err != nil {
		return p, err
	}
	p.Agent, p.Project = s.Agent, s.Project
	p.Wake = cmp.Or(s.Wake, p.Wake, s.defaultWake())
	p.gateFolder()
	for _, f := range s.settingsFiles() {
		if err := p.editSettings(f.path, f.connect); err != nil {
			return p, err
		}
	}
	if c := p.Connection; before == nil || !reflect.DeepEqual(*before, c) {
		changes := []string{"have skillbus serve keep the approved skills in " + c.Skills}
		if c.Wake != "" {
			changes = append(changes, "have it wake the agent for each trigger with: "+c.Wake)
		}
		p.add(filepath.Join(s.Data, connectionsFile), func() error { return replaceConnection(s.Data, c.Skills, c) }, changes...)
	}
	return p, nil
}

// Undo plans the end of the connection. Skills and drafts stay where they are.
func (s Setup) Undo() (Plan, error) {
	p, before, err := s.start()
	if err != nil {
		return p, err
	}
	for _, f := range s.settingsFiles() {
		if err := p.editSettings(f.path, f.undo); err != nil {
			return p, err
		}
	}
	if inbox, gated := folder.InboxOf(p.Skills); gated {
		p.add(p.Skills, func() error { return folder.Ungate(p.Skills, nil) }, "lift the gate; the skills stay here and keep working, and drafts stay in "+inbox)
	}
	if before != nil {
		p.add(filepath.Join(s.Data, connectionsFile), func() error { return replaceConnection(s.Data, p.Skills) }, "have skillbus serve leave "+p.Skills+" alone")
	}
	return p, nil
}

// start returns an empty plan, and the connection on record if there is one.
func (s Setup) start() (p Plan, before *Connection, err error) {
	if p.Skills, err = s.skillsFolder(); err != nil {
		return p, nil, err
	}
	all, err := Connections(s.Data)
	if i := slices.IndexFunc(all, func(c Connection) bool { return c.Skills == p.Skills }); i >= 0 {
		before = &all[i]
		p.Wake, p.Made = before.Wake, slices.Clone(before.Made)
	}
	return p, before, err
}

func (s Setup) skillsFolder() (string, error) {
	switch {
	case s.Agent == Claude:
		return filepath.Join(s.claudeFolder(), "skills"), nil
	case s.Agent == Agents:
		return filepath.Join(cmp.Or(s.Project, s.Home), ".agents", "skills"), nil
	case s.Agent != Triggerfish:
		return "", fmt.Errorf("%q is not an agent to connect; use claude, triggerfish, or agents for Codex, Cursor, Gemini CLI, Copilot and OpenClaw", s.Agent)
	case s.Project != "":
		return "", fmt.Errorf("%s keeps its skills in the home folder; leave --project out", s.Agent)
	}
	return filepath.Join(s.Home, ".triggerfish", "skills"), nil
}

// gateFolder skips a folder that is already gated. Gating it again would trust
// whatever has been written there since as an original.
func (p *Plan) gateFolder() {
	dir := p.Skills
	inbox, gated := folder.InboxOf(dir)
	if !gated {
		inbox = folder.DefaultInbox(dir)
		p.add(dir, func() error { return folder.Gate(dir, inbox) }, "gate it: the skills here keep working, and new or edited ones are moved to "+inbox+" as drafts")
	}
	draft := filepath.Join(inbox, AuthoringSkill)
	if !exists(draft) && !exists(filepath.Join(dir, AuthoringSkill)) {
		bundle := skill.Bundle{Files: []skill.File{{Path: skill.FileName, Data: authoringText}}}
		p.add(draft, func() error { return bundle.Write(draft) }, "add the skill that teaches the agent to write skills, as a draft for you to approve")
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
