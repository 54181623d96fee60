package folder

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/agent/fspath"
)

// A file in work/ is named after the hashes of the contents that may be deleted,
// so that it can be judged after a crash. One with partSuffix is being written.
const partSuffix = ".part"

// rewriter changes the files of one skill's folder in place.
type rewriter struct {
	dir string
	// found is what dir held when it was compared.
	found *skill.Comparison
	aside *asideFiles
	// saved holds the files in dir whose bytes are kept elsewhere.
	saved map[string]skill.File
}

// rewrite makes the folder hold version, and touches none of the skill's own files.
// If a write fails, nothing unapproved is left.
func (r *rewriter) rewrite(version *skill.Bundle) error {
	c := r.found
	errs := []error{removeBytecode(r.dir, c, r.aside)}
	for _, file := range c.Hidden {
		errs = append(errs, r.remove(file))
	}
	for _, e := range c.Edits {
		if _, needed := version.File(e.Path); !e.Removed && (e.Irregular || !needed && !version.IsLocal(e.File)) {
			errs = append(errs, r.remove(e.Path))
		}
	}
	for _, f := range obsoleteFiles(c, version) {
		errs = append(errs, r.remove(f.Path))
	}
	for _, f := range skillFileLast(version.Files) {
		old, same := c.Same[f.Path]
		isUsersSecret := slices.Contains(c.Local, f.Path) && version.IsLocal(f)
		if same && isEqual(old, f) || isUsersSecret {
			continue
		}
		err := r.write(f)
		if err != nil && slices.ContainsFunc(c.Edits, func(e skill.Edit) bool { return e.Path == f.Path }) {
			err = errors.Join(err, r.remove(f.Path))
		}
		errs = append(errs, err)
	}
	return cmp.Or(errs...)
}

// obsoleteFiles lists the approved files that version no longer has, with SKILL.md
// first. One that it leaves out as local stays, as the skill's own.
func obsoleteFiles(c *skill.Comparison, version *skill.Bundle) []skill.File {
	var obsolete []skill.File
	for _, f := range c.Same {
		if _, needed := version.File(f.Path); !needed && !version.IsLocal(f) {
			obsolete = append(obsolete, f)
		}
	}
	obsolete = skillFileLast(obsolete)
	slices.Reverse(obsolete)
	return obsolete
}

// skillFileLast orders files so that no agent finds a skill that lacks the rest.
func skillFileLast(files []skill.File) []skill.File {
	i := slices.IndexFunc(files, func(f skill.File) bool { return skill.IsSkillFile(f.Path) })
	if i < 0 {
		return files
	}
	return slices.Concat(files[:i], files[i+1:], files[i:i+1])
}

// write replaces a file in one step where the system can.
func (r *rewriter) write(f skill.File) error {
	path := filepath.Join(r.dir, f.Path)
	if err := r.clearParents(f.Path); err != nil {
		return err
	}
	staged := r.workPath(f.Path, f.Data)
	if err := os.WriteFile(staged+partSuffix, f.Data, modeOf(f)); err != nil {
		return errors.Join(err, ignoreMissing(os.Remove(staged+partSuffix)))
	}
	old, err := os.Lstat(path)
	if err == nil && !swapTime(path).IsZero() {
		// Otherwise the editor warns at its next save that the file has changed.
		_ = os.Chtimes(staged+partSuffix, time.Time{}, old.ModTime())
	}
	if err := os.Rename(staged+partSuffix, staged); err != nil {
		return err
	}
	defer r.dispose(f.Path, staged) //nolint:errcheck // the next pass cleans work/
	if err == nil && old.Mode().IsRegular() && exchange(staged, path) == nil {
		return nil
	}
	if err := r.takeOut(f.Path); err != nil {
		return err
	}
	// Unlike a rename, a link replaces nothing that has been written meanwhile.
	if err := os.Link(staged, path); err == nil || errors.Is(err, fs.ErrExist) {
		return err
	}
	return os.Rename(staged, path)
}

// clearParents makes the folders above file, in place of any file or link.
func (r *rewriter) clearParents(file string) error {
	for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
		if parent := filepath.Join(r.dir, dir); fspath.Exists(parent) && !isFolder(parent) {
			if err := r.aside.add(dir, parent); err != nil {
				return err
			}
		}
	}
	return makeParents(r.dir, file)
}

func (r *rewriter) remove(file string) error {
	err := r.takeOut(file)
	removeEmptyParents(r.dir, file)
	return err
}

// takeOut judges a file once it is outside the folder, so that a write at the
// last moment is not lost.
func (r *rewriter) takeOut(file string) error {
	path := filepath.Join(r.dir, file)
	if !fspath.Exists(path) {
		return nil
	}
	if _, saved := r.saved[file]; !saved {
		return r.aside.add(file, path)
	}
	taken := r.workPath(file, nil)
	if err := os.Rename(path, taken); err != nil {
		return ignoreMissing(err)
	}
	return r.dispose(file, taken)
}

func (r *rewriter) workPath(file string, staged []byte) string {
	return unusedPath(filepath.Join(r.aside.workDir(), hashOf(r.saved[file].Data)+"-"+hashOf(staged)))
}

// dispose deletes a file in work/ if its name allows that, or moves it aside.
func (r *rewriter) dispose(file, workPath string) error {
	if isDisposable(workPath) {
		return os.Remove(workPath)
	}
	if !fspath.Exists(workPath) {
		return nil
	}
	return r.aside.add(file, workPath)
}

func isDisposable(workPath string) bool {
	if info, err := os.Lstat(workPath); err != nil || !info.Mode().IsRegular() {
		return false
	}
	data, err := os.ReadFile(workPath)
	return strings.HasSuffix(workPath, partSuffix) || err == nil && strings.Contains(filepath.Base(workPath), hashOf(data))
}

// cleanWork finishes with the files that a crash left in work/.
func (p *pass) cleanWork() {
	entries, _ := os.ReadDir(p.workDir()) // every write will report the error
	for _, e := range entries {
		path := filepath.Join(p.workDir(), e.Name())
		if isDisposable(path) || strings.HasSuffix(path, partSuffix) {
			p.noteError("", path, os.RemoveAll(path))
		} else {
			_, err := p.setAside("", path)
			p.noteError("", path, err)
		}
	}
}

// removeBytecode deletes Python's caches. Bytecode elsewhere may have no source,
// so it goes aside.
func removeBytecode(dir string, c *skill.Comparison, aside *asideFiles) error {
	var errs []error
	for _, file := range c.Bytecode {
		if isCached(file) {
			errs = append(errs, ignoreMissing(os.Remove(filepath.Join(dir, file))))
		} else if aside != nil {
			errs = append(errs, aside.add(file, filepath.Join(dir, file)))
		}
		removeEmptyParents(dir, file)
	}
	return errors.Join(errs...)
}

func isCached(file string) bool { return skill.IsBytecodeFolder(path.Base(path.Dir(file))) }
