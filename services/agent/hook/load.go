package hook

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/agent/folder"
)

// load checks every skill that a command may load, and records the approved ones
// as active. approved reports whether all of them are approved.
func (h Hook) load(ctx context.Context, command, dir string, turn turn) (approved bool, _ denial) {
	found := h.find(strings.TrimPrefix(strings.TrimSpace(command), "/"), dir)
	approved = len(found) > 0
	for _, dir := range slices.Sorted(maps.Keys(found)) {
		ok, o := h.loadSkill(ctx, dir, found[dir], turn)
		if o.reason != "" {
			return false, o
		}
		approved = approved && ok
	}
	return approved, denial{}
}

// loadPlugin loads the skill that provides an agent or a workflow, if name has
// the form "plugin:name".
func (h Hook) loadPlugin(ctx context.Context, name, dir string, turn turn) (o denial) {
	if strings.Contains(name, ":") {
		_, o = h.load(ctx, name, dir, turn)
	}
	return o
}

func (h Hook) loadSkill(ctx context.Context, dir string, copies []string, turn turn) (approved bool, _ denial) {
	name, _ := skill.FoldName(dir)
	gated, originals := name != "" && name == h.Scheduled, 0
	var skills []folder.Skill
	for _, dir := range copies {
		s := folder.Lookup(dir)
		skills, name = append(skills, s), cmp.Or(s.Name, name)
		switch s.Custody {
		case folder.Gated, folder.Project:
			gated = true
		case folder.Original:
			originals++
		}
	}
	if name == "" && !gated {
		return false, denial{}
	}
	wait := shortTimeout
	if gated {
		wait = gatedTimeout
	}
	grant, err := h.grant(ctx, cmp.Or(name, dir), wait)
	undecided := originals > 0 && originals == len(copies) && grant.Digest == "" && grant.Status == api.PendingApproval
	switch {
	case err != nil && gated:
		return false, denyUnchecked(cmp.Or(name, dir), err)
	case err != nil, undecided:
		return false, denial{}
	case grant.Digest == "":
		return false, denial{grant.Check(api.Use{}).Reason, true}
	}
	for _, s := range skills {
		dir := s.Dir
		switch intact := s.Intact(grant.Digest) && s.RemoveBytecode() == nil; {
		case !intact && name == h.Scheduled:
			return false, denial{fmt.Sprintf("the files in %s are not the version of %s that is running; read those in %s", dir, name, h.ScheduledDir), true}
		case !intact:
			return false, denial{fmt.Sprintf("the files in %s differ from the approved version of %s; rename it if it is another skill, or restore it with: skillbus sync %s", dir, name, filepath.Dir(dir)), true}
		}
	}
	if err := turn.add(activeSkill{Grant: grant, Folders: copies}); err != nil {
		return false, denyUnchecked(name, err)
	}
	return true, denial{}
}
