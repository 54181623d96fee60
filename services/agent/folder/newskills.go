package folder

import (
	"bytes"
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/agent/fspath"
)

// gateNewSkills deals with the skills that the server did not deliver.
func (p *pass) gateNewSkills() {
	var ungated []string
	for _, path := range p.otherSkills(p.record.Skills) {
		_, isOriginal := p.gate.Originals[path]
		_, pluginWaits := p.waiting[firstPart(path)]
		switch {
		case !fspath.Exists(p.join(path)), pluginWaits && path != firstPart(path):
		case isOriginal || p.gate.Inbox == "":
			if p.isNews(Change{Kind: Ungated, Path: p.join(path)}) {
				ungated = append(ungated, path)
			}
		case p.hasSettled(path, maxNewSkillWait):
			p.noteError("", p.join(path), p.evict(path))
		}
	}
	p.reportUngated(ungated)
}

// reportUngated sums up a whole library, which would push all else off the screen.
func (p *pass) reportUngated(paths []string) {
	const maxSeparate = 10
	if len(paths) > maxSeparate {
		p.Report(Change{Kind: Ungated, Path: p.dir, Files: paths})
		return
	}
	for _, path := range paths {
		p.Report(Change{Kind: Ungated, Path: p.join(path)})
	}
}

// evict takes something unapproved out of the folder: to the inbox if it can be a
// draft, and otherwise aside.
func (p *pass) evict(path string) error {
	if err := p.splitLinks(path); err != nil {
		return err
	}
	from := p.join(path)
	name, _ := identify(from)
	var inboxErr error
	if p.gate.Inbox != "" && isSkill(from) {
		if inboxErr = p.moveToInbox(path, name); !fspath.Exists(from) {
			return inboxErr
		}
	}
	to, err := p.setAside(name, from)
	if to != "" && p.gate.Inbox != "" {
		p.gate.addMove(gateMove{From: path, To: to, Name: name})
	}
	return cmp.Or(err, inboxErr)
}

// moveToInbox makes a new skill its own working copy. Across file systems it
// copies the draft, and leaves the folder.
func (p *pass) moveToInbox(path, name string) error {
	inbox, err := resolveInbox(p.dir, p.inbox())
	if err != nil {
		return err
	}
	from := p.join(path)
	w, rewritten := p.workingCopyForNewSkill(inbox, path, name)
	bundle, readErr := skill.Read(from)
	for _, file := range ignoredByCheckout(from, bundle) {
		if !slices.Contains(w.Exclude, file) {
			w.Exclude = append(w.Exclude, file)
		}
	}
	if len(w.Exclude) > 0 || fspath.Exists(w.stateFile(".json")) {
		if err := w.save(); err != nil {
			return err
		}
	}
	p.unwatch(from)
	if rewritten {
		err = p.overwriteWorkingCopy(w, from, name)
	} else if err = move(from, w.dir); err != nil && readErr == nil {
		err = bundle.Write(w.dir)
	}
	if err != nil {
		return err
	}
	p.gate.addMove(gateMove{From: path, To: w.dir, Name: name})
	p.Report(Change{Kind: MovedToInbox, Name: name, Path: from, MovedTo: w.dir})
	return nil
}

// ignoredByCheckout lists what is left out of the draft in dir by rules that may not
// reach the inbox. draft is nil if dir is no valid skill yet.
func ignoredByCheckout(dir string, draft *skill.Bundle) []string {
	if draft != nil {
		return slices.DeleteFunc(slices.Clone(draft.LeftOut), func(file string) bool {
			return draft.LeavesOut(file, isFolder(filepath.Join(dir, file)))
		})
	}
	c, err := skill.Baseline{Version: new(skill.Bundle)}.Compare(dir)
	if err != nil {
		return nil // nor can it be uploaded
	}
	return append(ignoredFiles(c), c.Hidden...)
}

// workingCopyForNewSkill returns where the skill at path goes. rewritten says that
// an earlier writing of it is there.
func (p *pass) workingCopyForNewSkill(inbox, path, name string) (w *workingCopy, rewritten bool) {
	from, folder := p.join(path), filepath.Base(path)
	// A copy of an installed skill is about to become another.
	if name != "" && p.record.Skills[name] == nil {
		folder = name
	}
	if skill.IsLocal(folder) || folder == stateName { // no inbox would look inside it
		folder = "skill"
	}
	w = readWorkingCopy(filepath.Join(inbox, folder))
	if earlier, _ := identify(w.dir); isSkill(w.dir) && (earlier == name || earlier == "" || name == "") {
		bothLinks := isLink(from) && isLink(w.dir) && skill.SourceDir(from) == skill.SourceDir(w.dir)
		if bothLinks || isFolder(from) && !w.isLinked() && !fspath.Exists(filepath.Join(from, ".git")) {
			return w, true
		}
	}
	return &workingCopy{dir: unusedPath(w.dir)}, false
}

// overwriteWorkingCopy moves the files under from into w. Those that they replace
// go aside.
func (p *pass) overwriteWorkingCopy(w *workingCopy, from, name string) error {
	if isLink(from) {
		return os.Remove(from)
	}
	replaced := &asideFiles{layout: p.layout, name: cmp.Or(name, filepath.Base(w.dir))}
	defer replaced.report(p.Report, w.dir)
	var moveAll func(dir string) error
	moveAll = func(dir string) error {
		entries, err := os.ReadDir(filepath.Join(from, dir))
		for _, e := range skillFileEntryLast(entries) {
			file := filepath.Join(dir, e.Name())
			source, target := filepath.Join(from, file), filepath.Join(w.dir, file)
			if e.IsDir() && isFolder(target) && !skill.IsLocal(e.Name()) {
				err = cmp.Or(err, moveAll(file))
				continue
			}
			old, _ := readFile(w.dir, file)
			written, _ := readFile(from, file)
			if fspath.Exists(target) && (old.Path == "" || !bytes.Contains(written.Data, old.Data)) {
				if err := replaced.add(file, target); err != nil {
					return err
				}
			}
			err = cmp.Or(err, os.Rename(source, target))
		}
		return cmp.Or(err, os.Remove(filepath.Join(from, dir)))
	}
	return moveAll(".")
}

// skillFileEntryLast keeps a folder a skill until it is empty, in case of a crash.
func skillFileEntryLast(entries []fs.DirEntry) []fs.DirEntry {
	if i := slices.IndexFunc(entries, skill.IsSkillEntry); i >= 0 {
		entries[i], entries[len(entries)-1] = entries[len(entries)-1], entries[i]
	}
	return entries
}

// IsAgentFolder reports whether dir, which is at the top of a skills folder, is
// where an agent keeps skills that it manages itself: Codex's .system, or Claude
// Code's synced.
func IsAgentFolder(dir string) bool {
	name := filepath.Base(dir)
	return (name == ".system" || name == "synced") && isFolder(dir) && !isSkill(dir) && !skill.IsPlugin(dir)
}

// otherSkills lists the skills and plugins outside the installed folders, relative
// to l.dir. A plugin comes before the skills inside it.
func (l layout) otherSkills(installed map[string]*entry) (paths []string) {
	entries, _ := os.ReadDir(l.dir) // every write will report the error
	for _, e := range entries {
		if installed[e.Name()] != nil || e.Type().IsRegular() {
			continue
		}
		path := l.join(e.Name())
		if path == l.state || IsAgentFolder(path) {
			continue
		}
		if skill.IsPlugin(path) {
			paths = append(paths, e.Name())
			if isSkill(path) {
				continue
			}
		}
		if skill.IsLocal(e.Name()) && !isSkill(path) {
			continue
		}
		dirs, _ := skill.Find(path) // what cannot be read is not live either
		for _, dir := range dirs {
			// A link to a skill that is gated where it lies is only another name for it.
			if resolved, _ := filepath.EvalSymlinks(dir); resolved == dir || !l.gates(resolved) {
				rel, _ := filepath.Rel(l.dir, dir)
				paths = append(paths, rel)
			}
		}
	}
	return paths
}

// gates reports whether a real path is in the skills folder, and in none of the local
// folders there, such as node_modules, which nothing looks into.
func (l layout) gates(path string) bool {
	rel, _ := filepath.Rel(l.dir, path) // both are absolute
	return filepath.IsLocal(rel) && !slices.ContainsFunc(strings.Split(rel, string(filepath.Separator)), skill.IsLocal)
}

// identify returns the name and digest that the skill in dir would be submitted
// with. Each is "" if it has none.
func identify(dir string) (name, digest string) {
	bundle, err := skill.Read(dir)
	if err != nil {
		return "", ""
	}
	manifest, _ := bundle.Submittable()
	return manifest.Name, bundle.Digest()
}
