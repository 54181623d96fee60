package hook

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/agent/folder"
)

// load checks every skill that a command may load, and records the approved ones
// as active. approved reports whether all of them are approved.
func (h Hook) load(ctx context.Context, command, dir string, turn turn) (approved bool, _ denial) {
	command = strings.TrimPrefix(strings.TrimSpace(command), "/")
	var skills []folder.Skill
	for _, path := range h.find(command, dir) {
		skills = append(skills, folder.Lookup(path))
	}
	// A plain command's skill may lie where the hook does not look.
	if len(skills) == 0 && !strings.Contains(command, ":") {
		name, _ := skill.FoldName(command)
		skills = append(skills, folder.Skill{Name: name})
	}
	approved = len(skills) > 0
	var active []activeSkill
	var loaded []folder.Skill
	for _, s := range skills {
		grant, d := h.checkSkill(ctx, s)
		if d.reason != "" {
			return false, d
		}
		if grant.Digest == "" {
			approved = false
		} else {
			active = append(active, activeSkill{Grant: grant, Folders: []string{s.Dir}})
			loaded = append(loaded, s)
		}
	}
	for i, inUse := range active {
		// A plugin is checked again at each call of its subagent.
		if !strings.Contains(command, ":") || !turn.has(inUse.Name) {
			loaded[i].CountLoad()
		}
		if err := turn.add(inUse); err != nil {
			return false, denyUnchecked(inUse.Name, err)
		}
	}
	return approved, denial{}
}

// loadPlugin loads the skill that provides an agent or a workflow, if name has
// the form "plugin:name".
func (h Hook) loadPlugin(ctx context.Context, name, dir string, turn turn) (d denial) {
	if strings.Contains(name, ":") {
		_, d = h.load(ctx, name, dir, turn)
	}
	return d
}

// checkSkill returns neither a grant nor a denial for a skill that is not the
// gate's concern.
func (h Hook) checkSkill(ctx context.Context, s folder.Skill) (api.Grant, denial) {
	gated := s.Custody == folder.Gated || s.Custody == folder.Project
	if s.Custody == folder.Foreign && s.Dir != "" {
		// The skills of a project that is not connected only share a name with the gate's.
		if filepath.Dir(s.Dir) != filepath.Join(h.Home, "skills") {
			return api.Grant{}, denial{}
		}
		s.Name, _ = skill.FoldName(filepath.Base(s.Dir))
	}
	if bare := skill.BareName(h.Scheduled); s.Custody == folder.Foreign && s.Name == bare {
		s.Name = h.Scheduled
	}
	gated = gated || s.Name != "" && s.Name == h.Scheduled
	var grant api.Grant
	var d denial
	if gated {
		grant, d = h.gatedGrant(ctx, s)
	} else if s.Name != "" {
		grant, d = h.ungatedGrant(ctx, s)
	}
	if grant.Digest == "" || s.Dir == "" {
		return grant, d
	}
	return grant, h.checkFiles(s, grant.Digest)
}

func (h Hook) gatedGrant(ctx context.Context, s folder.Skill) (api.Grant, denial) {
	name := cmp.Or(s.Name, filepath.Base(s.Dir))
	grant, err := h.grant(ctx, name, gatedTimeout)
	if isAway(err) && name != h.Scheduled {
		synced, unusable := h.syncedGrant(s)
		if unusable != nil {
			return grant, denyUnchecked(name, fmt.Errorf("%w; %w", err, unusable))
		}
		return synced, denial{}
	}
	if s.Grant != nil && name != h.Scheduled && !sameGrant(*s.Grant, grant) {
		h.recordRefusal(name)
	}
	switch {
	case s.Custody == folder.Project && api.CodeOf(err) == api.NotFound:
		return grant, denial{fmt.Sprintf("the project's skill %s has not been approved; submit it with: skillbus import %s", name,
			filepath.Dir(s.Dir)), true}
	case err != nil:
		return grant, denyUnchecked(name, err)
	case grant.Name != name:
		return api.Grant{}, denial{fmt.Sprintf("%s is in a gated folder, and has not been approved", s.Dir), true}
	}
	return grant, denial{grant.Check(api.Use{}).Reason, true}
}

// ungatedGrant objects only if the server knows this very name.
func (h Hook) ungatedGrant(ctx context.Context, s folder.Skill) (api.Grant, denial) {
	grant, err := h.grant(ctx, s.Name, shortTimeout)
	undecided := s.Custody == folder.Original && grant.Digest == "" && grant.Status == api.PendingApproval
	if err != nil || grant.Name != s.Name || undecided {
		return api.Grant{}, denial{}
	}
	return grant, denial{grant.Check(api.Use{}).Reason, true}
}

func (h Hook) checkFiles(s folder.Skill, digest string) denial {
	const differs = "the files in %s differ from the approved version of %s; "
	var reason string
	switch skills := filepath.Dir(s.Dir); {
	case s.Intact(digest):
		if err := s.RemoveBytecode(); err != nil {
			return denyUnchecked(s.Name, err)
		}
	case s.Name == h.Scheduled:
		reason = fmt.Sprintf("the files in %s are not the version of %s that is running; read those in %s", s.Dir, s.Name, h.ScheduledDir)
	case s.Custody == folder.Project:
		reason = fmt.Sprintf(differs+"submit them with: skillbus import %s", s.Dir, s.Name, skills)
	default:
		reason = fmt.Sprintf(differs+"rename it if it is another skill, or restore it with: skillbus sync %s", s.Dir, s.Name, skills)
	}
	return denial{reason, true}
}
