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

// load judges all that a command may load. The approved skills among it are in
// use from now on, and approved is set if there is nothing else.
func (h Hook) load(ctx context.Context, command, dir string, turn turn) (approved bool, _ objection) {
	found := h.find(strings.TrimPrefix(strings.TrimSpace(command), "/"), dir)
	approved = len(found) > 0
	for _, dir := range slices.Sorted(maps.Keys(found)) {
		ok, o := h.loadSkill(ctx, dir, found[dir], turn)
		if o.reason != "" {
			return false, o
		}
		approved = approved && ok
	}
	return approved, objection{}
}

// loadPlugin loads the skill that an agent or a workflow came with, if its name
// is a plugin's.
func (h Hook) loadPlugin(ctx context.Context, name, dir string, turn turn) (o objection) {
	if strings.Contains(name, ":") {
		_, o = h.load(ctx, name, dir, turn)
	}
	return o
}

func (h Hook) loadSkill(ctx context.Context, dir string, copies []string, turn turn) (approved bool, _ objection) {
	name, _ := skill.FoldName(dir)
	gated, originals := name != "" && name == h.Scheduled, 0
	for _, dir := range copies {
		switch custody, submittedAs := folder.CustodyOf(dir); custody {
		case folder.Gated:
			gated = true
		case folder.Original:
			name, originals = cmp.Or(submittedAs, name), originals+1
		}
	}
	if name == "" && !gated {
		return false, objection{}
	}
	wait := briefWait
	if gated {
		wait = gatedWait
	}
	grant, err := h.grant(ctx, cmp.Or(name, dir), wait)
	undecided := originals > 0 && originals == len(copies) && grant.Digest == "" && grant.Status == api.PendingApproval
	switch {
	case err != nil && gated:
		return false, unchecked(cmp.Or(name, dir), err)
	case err != nil, undecided:
		return false, objection{}
	case grant.Digest == "":
		return false, objection{grant.Check(api.Use{}).Reason, true}
	}
	for _, dir := range copies {
		switch intact := folder.Intact(dir, grant.Digest); {
		case !intact && name == h.Scheduled:
			return false, objection{fmt.Sprintf("the files in %s are not the version of %s that is running; read those in %s", dir, name, h.ScheduledDir), true}
		case !intact:
			return false, objection{fmt.Sprintf("the files in %s differ from the approved version of %s; rename it if it is another skill, or restore it with: skillbus sync %s", dir, name, filepath.Dir(dir)), true}
		}
	}
	if err := turn.add(used{Grant: grant, Folders: copies}); err != nil {
		return false, unchecked(name, err)
	}
	return true, objection{}
}
