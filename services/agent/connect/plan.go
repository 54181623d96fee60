package connect

import (
	"cmp"
	_ "embed" // for the bundled skill
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/agent/folder"
	"github.com/skillbus/skillbus/services/agent/fspath"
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
	// Tracked allows changes to what git tracks.
	Tracked bool
	// Windows writes the hook for PowerShell.
	Windows bool
	// Report, which may be nil, is told of what an undo puts back.
	Report func(folder.Change)

	// formerServer is the Server of the connection that is being replaced.
	formerServer string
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
	// TrackedPaths lists what the steps would change although git tracks it. It is
	// empty if that has been allowed.
	TrackedPaths []string
}

// Apply takes the steps. After a failure, a new plan holds the rest.
func (p Plan) Apply() error {
	if len(p.TrackedPaths) > 0 {
		return fmt.Errorf("nothing was changed, since git tracks %s; to allow that, add --tracked", strings.Join(p.TrackedPaths, " and "))
	}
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
	s.Tracked, s.formerServer = s.Tracked || p.Tracked, p.Server
	p.Agent, p.Project, p.Server, p.Tracked = s.Agent, s.Project, s.Env[urlVariable], s.Tracked
	p.Wake = cmp.Or(s.Wake, p.Wake, s.defaultWake())
	// A project that the first release connected has a gate like a personal folder's.
	keeps := "keep the approved skills in "
	if _, gated := folder.InboxOf(p.Skills); s.Project == "" || gated {
		p.gateFolder()
	} else {
		keeps = "check the skills in "
		p.gateProject()
	}
	if err := p.addSettings(s); err != nil {
		return p, err
	}
	if c := p.Connection; before == nil || !reflect.DeepEqual(*before, c) {
		changes := []string{"have skillbus " + keeps + c.Skills}
		if c.Wake != "" {
			changes = append(changes, "have it wake the agent for its skills' triggers with: "+c.Wake)
		}
		p.add(filepath.Join(s.Data, connectionsFile), func() error { return replaceConnection(s.Data, c.Skills, c) }, changes...)
	}
	return p, nil
}

func (p *Plan) addSettings(s Setup) error {
	for _, f := range s.settingsFiles() {
		steps := len(p.Steps)
		if err := p.editSettings(f.path, f.connect); err != nil {
			return err
		}
		if len(p.Steps) > steps && !p.Tracked && isTracked(f.path) {
			p.TrackedPaths = append(p.TrackedPaths, f.path)
		}
	}
	if s.Agent == Claude {
		p.Hook = s.hookHandler().Command
		if s.Project != "" {
			p.exclude(s.Project, s.hooksFile())
		}
	}
	return nil
}

// Undo plans the end of the connection.
func (s Setup) Undo() (Plan, error) {
	p, before, err := s.start()
	if err != nil {
		return p, err
	}
	s.Tracked = s.Tracked || p.Tracked
	isShared := !s.Tracked && s.sharesRepository()
	for _, f := range s.settingsFiles() {
		if isShared && f.path != s.hooksFile() {
			continue
		}
		if err := p.editSettings(f.path, f.undo); err != nil {
			return p, err
		}
	}
	if !isShared {
		p.undoExclude(s.hooksFile())
	}
	if before != nil {
		p.add(filepath.Join(s.Data, connectionsFile), func() error { return replaceConnection(s.Data, p.Skills) },
			"have skillbus leave "+p.Skills+" alone")
	}
	ungate := func() error {
		awaitUnwatched(p.Skills)
		return folder.Ungate(p.Skills, s.Report)
	}
	if _, gated := folder.InboxOf(p.Skills); gated {
		p.add(p.Skills, ungate, "lift the gate, and put back the folders and links that it moved; installed skills keep working")
	} else if folder.ScopeOf(p.Skills) != "" {
		p.add(p.Skills, ungate, "stop checking the project's skills")
	}
	return p, nil
}

// awaitUnwatched gives serve or the service time to let go of a folder. A sync that
// went on would take back what the undo restores.
func awaitUnwatched(dir string) {
	deadline := time.Now().Add(10 * time.Second)
	for folder.IsWatched(dir) && time.Now().Before(deadline) {
		time.Sleep(50 * time.Millisecond)
	}
}

// start returns an empty plan, and the connection on record if there is one.
func (s Setup) start() (p Plan, before *Connection, err error) {
	if p.Skills, err = s.skillsFolder(); err != nil {
		return p, nil, err
	}
	all, err := Connections(s.Data)
	if i := slices.IndexFunc(all, func(c Connection) bool { return c.Skills == p.Skills }); i >= 0 {
		before = &all[i]
		p.Server, p.Wake, p.Tracked, p.Made = before.Server, before.Wake, before.Tracked, slices.Clone(before.Made)
	}
	return p, before, err
}

func (s Setup) skillsFolder() (string, error) {
	switch {
	case s.Project != "" && fspath.Resolve(s.Project) == fspath.Resolve(s.Home):
		return "", errors.New("this is your home folder, which is no project; leave --project out")
	case s.Agent == Claude:
		return filepath.Join(s.claudeFolder(), "skills"), nil
	case s.Agent == Agents:
		return filepath.Join(cmp.Or(s.Project, s.Home), ".agents", "skills"), nil
	case s.Agent != Triggerfish:
		return "", fmt.Errorf("%q is not an agent to connect; "+
			"use claude, triggerfish, or agents for Codex, Cursor, Gemini CLI, Copilot and OpenClaw", s.Agent)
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
		isTracked := folder.IsCheckedOnly(dir)
		if isTracked && !p.Tracked {
			p.TrackedPaths = append(p.TrackedPaths, dir)
		}
		p.add(dir, func() error {
			if isTracked {
				if err := folder.AllowTracked(dir); err != nil {
					return err
				}
			}
			return folder.Gate(dir, inbox)
		}, "gate it: the skills here keep working, and new or edited ones are moved to "+inbox+" as drafts")
	}
	draft := filepath.Join(inbox, AuthoringSkill)
	if !fspath.Exists(draft) && !fspath.Exists(filepath.Join(dir, AuthoringSkill)) {
		bundle := skill.Bundle{Files: []skill.File{{Path: skill.FileName, Data: authoringText}}}
		p.add(draft, func() error { return bundle.Write(draft) },
			"add the skill that teaches the agent to write skills, as a draft for you to approve")
	}
}

func (p *Plan) gateProject() {
	if dir := p.Skills; folder.ScopeOf(dir) == "" {
		p.add(dir, func() error {
			_, err := folder.GateProject(dir)
			if errors.Is(err, folder.ErrTracked) {
				return fmt.Errorf("%s has been synced as a personal folder; move your own skills and the .skills.skillbus beside it "+
					"out of the project, and run this again", dir)
			}
			return err
		}, "check its skills where they lie, in a scope of their own; nothing is written here")
	}
}
