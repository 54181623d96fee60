package folder

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/skillbus/skillbus/pkg/skill"
)

// A leaver is something on its way out of the skills folder.
type leaver struct {
	name         string  // its skill, if known
	path         string  // where it was, relative to the skills folder
	wrote        version // it may be deleted if it is exactly this
	as           Kind    // otherwise: MovedAside, MovedToInbox or TakenOver
	passOnLocals bool    // its local files belong to the skill's next version
}

// installed describes whatever is in the place of the skill name.
func (p *pass) installed(name string) leaver {
	v, ours := p.record.Skills[name]
	l := leaver{name: name, path: name, wrote: v, as: MovedAside, passOnLocals: ours}
	if ours && p.inbox() != "" || p.gate.Inbox != "" {
		l.as = MovedToInbox
	}
	return l
}

// remove takes a leaver out with one rename, and then retires it.
func (p *pass) remove(l leaver) error {
	if !exists(p.path(l.path)) {
		return nil
	}
	if err := p.splitLinks(l.path); err != nil {
		return err
	}
	job := unused(filepath.Join(p.work(), cmp.Or(l.name, "_unnamed")))
	if err := os.Mkdir(job, 0o755); err != nil {
		return err
	}
	old := filepath.Join(job, slotOld)
	if err := os.Rename(p.path(l.path), old); err != nil {
		return errors.Join(err, os.Remove(job))
	}
	delete(p.gate.Originals, l.path)
	deleted, err := p.retire(l, old)
	if err != nil {
		return err
	}
	if deleted {
		change := Change{Kind: Removed, Name: l.name, Path: p.path(l.path)}
		if exists(p.kept(l.name)) {
			change.MovedTo = p.kept(l.name)
		}
		p.Report(change)
	}
	return os.Remove(job)
}

// retire disposes of a leaver that is now at old. It is judged here, outside
// the skills folder, so that an edit at the last moment is not lost.
func (p *pass) retire(l leaver, old string) (deleted bool, err error) {
	if err := repoint(old, p.path(l.path)); err != nil {
		return false, err
	}
	unedited := l.wrote.isAt(old)
	// A link is followed for an original alone, which its owner put there.
	nothingLeft := l.passOnLocals && (isFolder(old) || l.as == TakenOver) && passOnLocals(old, p.kept(l.name))
	if unedited && nothingLeft && !l.wrote.Found {
		// Renamed first, so that a crash leaves no half of it to pass for an edit.
		trash := filepath.Join(filepath.Dir(old), slotDraft)
		if err := os.Rename(old, trash); err != nil {
			return false, err
		}
		return true, os.RemoveAll(trash)
	}
	change := Change{Kind: l.as, Name: l.name, Path: p.path(l.path)}
	if l.as == MovedToInbox {
		if !unedited && isSkill(old) {
			if change.MovedTo, err = p.toInbox(l, old); err == nil {
				p.Report(change)
			}
			if !exists(old) {
				return false, nil
			}
		}
		change.Kind = MovedAside
	}
	to, asideErr := p.setAside(old, filepath.Base(l.path))
	if change.MovedTo = to; to != "" {
		p.Report(change)
	}
	return false, errors.Join(err, asideErr)
}

// toInbox moves old. Across file systems it copies the skill, and leaves old.
func (p *pass) toInbox(l leaver, old string) (string, error) {
	inbox, err := p.inboxPath(p.inbox())
	if err != nil {
		return "", err
	}
	name := filepath.Base(l.path)
	if skill.IsLocal(name) { // no inbox would look inside it
		name = cmp.Or(l.name, "skill")
	}
	to := unused(filepath.Join(inbox, name))
	if os.Rename(old, to) == nil {
		return to, nil
	}
	bundle, err := skill.Read(old)
	if err != nil {
		return "", err
	}
	return to, bundle.Write(to)
}

// setAside returns the new place of old, or "" if it could not be moved.
func (f folder) setAside(old, name string) (string, error) {
	to := unused(filepath.Join(f.aside(), name+time.Now().Format("-20060102-150405")))
	if err := os.Rename(old, to); err != nil {
		return "", err
	}
	if f.homeInside() {
		return to, hide(to)
	}
	return to, nil
}

// hide keeps an agent that searches subfolders from loading what is at path. A
// SKILL.md gets another name, and a link becomes a file that names its target.
func hide(path string) error {
	if target, err := os.Readlink(path); err == nil {
		return errors.Join(os.Remove(path), os.WriteFile(path, []byte("This was a link to "+target+"\n"), 0o644))
	}
	return filepath.WalkDir(path, func(file string, e fs.DirEntry, err error) error {
		if err == nil && !e.IsDir() && skill.IsSkillFile(e.Name()) {
			err = os.Rename(file, unused(file+".aside"))
		}
		return err
	})
}

// repoint makes a relative link that was moved from was lead to the same place.
func repoint(link, was string) error {
	target, _ := os.Readlink(link) // "" for anything but a link
	if target == "" || filepath.IsAbs(target) {
		return nil
	}
	absolute := filepath.Join(filepath.Dir(link), slotDraft)
	if err := os.Symlink(filepath.Join(filepath.Dir(was), target), absolute); err != nil {
		return err
	}
	return os.Rename(absolute, link)
}
