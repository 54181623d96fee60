package folder

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/agent/fspath"
)

// withdraw takes out what is no longer active. It waits for nobody, and needs no
// free space.
func (p *pass) withdraw(ctx context.Context, active map[string]api.Grant, withdrawnNames []string) {
	withdrawn := map[string]bool{}
	for _, name := range withdrawnNames {
		if _, isActive := active[name]; isName(name) && !isActive {
			withdrawn[name] = true
		}
	}
	p.withdrawOriginals(withdrawn)
	var ended []string
	for folder, e := range p.record.Skills {
		if _, isActive := active[e.Name]; !isActive {
			ended = append(ended, folder)
		}
	}
	p.uninstall(ctx, ended)
	if p.gate.Inbox != "" {
		return // a withdrawn skill that is written again goes to the inbox
	}
	for _, name := range slices.Sorted(maps.Keys(withdrawn)) {
		isUnrecorded := name == skill.BareName(name) && p.record.Skills[name] == nil
		if dir := p.join(name); isUnrecorded && isSkill(dir) && !holdsAny(dir, active) {
			_, err := p.setAside(name, dir)
			p.noteError(name, dir, err)
		}
	}
}

// holdsAny reports whether dir is one of the active versions.
func holdsAny(dir string, active map[string]api.Grant) bool {
	_, digest := identify(dir)
	return slices.ContainsFunc(slices.Collect(maps.Values(active)), func(grant api.Grant) bool { return grant.Digest == digest })
}

// withdrawAll follows the refusal of a token. A token other than the one that
// filled the folder may just be mistyped, and changes nothing.
func (p *pass) withdrawAll(ctx context.Context) {
	if len(p.record.Skills) == 0 || p.record.Token != "" && p.record.Token != p.server.TokenID() {
		return
	}
	for _, e := range p.record.Skills {
		e.Grant = nil
	}
	if !p.checkOnly {
		p.gate, _ = p.readGate() // without it, edits go aside
		p.uninstall(ctx, slices.Collect(maps.Keys(p.record.Skills)))
	}
	p.noteError("", p.dir, p.confirm())
}

// uninstall moves each skill to kept/ with one rename, and then takes the approved
// files out of it. An entry stays until both are done.
func (p *pass) uninstall(ctx context.Context, folders []string) {
	slices.Sort(folders)
	errs := make([]error, len(folders))
	for i, folder := range folders {
		e := p.record.Skills[folder]
		e.Grant = nil
		errs[i] = p.moveToKept(e)
	}
	for i, folder := range folders {
		p.heartbeat()
		e, dir := p.record.Skills[folder], p.join(folder)
		if errs[i] != nil {
			// The skill's own folder may be writable although its parent is not.
			err := p.removeApprovedFiles(ctx, e, dir)
			p.noteError(e.Name, dir, fmt.Errorf("%s is withdrawn, but its folder cannot be removed: %w", e.Name, cmp.Or(err, errs[i])))
			continue
		}
		kept := p.keptDir(e.Name)
		if err := p.removeApprovedFiles(ctx, e, kept); err != nil {
			p.noteError(e.Name, dir, err)
			continue
		}
		delete(p.record.Skills, folder)
		change := Change{Kind: Removed, Name: e.Name, Path: dir}
		if !clearIfEmpty(kept) {
			change.MovedTo = kept
		}
		p.reportOnce(change) // on a full disk, the entry is back at the next pass
	}
}

func (p *pass) moveToKept(e *entry) error {
	dir, kept := p.join(skill.BareName(e.Name)), p.keptDir(e.Name)
	if !fspath.Exists(dir) {
		return nil
	}
	if !isFolder(dir) {
		_, err := p.setAside(e.Name, dir)
		return err
	}
	if !clearIfEmpty(kept) {
		if _, err := p.setAside(e.Name, kept); err != nil {
			return err
		}
	}
	p.unwatch(dir)
	return os.Rename(dir, kept)
}

func (p *pass) removeApprovedFiles(ctx context.Context, e *entry, dir string) error {
	if !isFolder(dir) {
		return nil
	}
	old, partial := p.versionsOf(ctx, e, dir)
	if e.Found {
		old = nil // so that all of it goes aside
	}
	nothing := new(skill.Bundle)
	r, err := p.collectEdits(ctx, e, dir, old, partial, nothing)
	if err != nil {
		return err
	}
	defer r.aside.report(p.Report, p.join(skill.BareName(e.Name)))
	return r.rewrite(nothing)
}
