package folder

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/agent/atomicfile"
)

func (l layout) newAsidePath(name string) string {
	return unusedPath(filepath.Join(l.asideDir(), fileName(name)+time.Now().Format("-20060102-150405")))
}

// moveAside moves a file or folder to aside/, and returns its new path.
func (l layout) moveAside(path string) (string, error) {
	to := l.newAsidePath(filepath.Base(path))
	if err := move(path, to); err != nil {
		return "", err
	}
	return to, l.disable(to)
}

func (l layout) copyAside(name string, version *skill.Bundle) (string, error) {
	to := l.newAsidePath(name)
	if err := version.Write(to); err != nil {
		return "", errors.Join(err, os.RemoveAll(to))
	}
	return to, l.disable(to)
}

// disable keeps an agent that searches subfolders from loading what is at path,
// if that is inside the skills folder. A SKILL.md gets another name, and a link
// becomes a file that names its target.
func (l layout) disable(path string) error {
	if !l.stateIsInside() {
		return nil
	}
	return filepath.WalkDir(path, func(file string, e fs.DirEntry, err error) error {
		if target, notLink := os.Readlink(file); notLink == nil {
			return errors.Join(os.Remove(file), os.WriteFile(file, []byte("This was a link to "+target+"\n"), 0o644))
		}
		if err == nil && !e.IsDir() && skill.IsSkillFile(e.Name()) {
			err = os.Rename(file, unusedPath(file+".aside"))
		}
		return err
	})
}

// setAside is moveAside with a report.
func (p *pass) setAside(name, path string) (string, error) {
	p.unwatch(path)
	to, err := p.moveAside(path)
	if to != "" {
		p.Report(Change{Kind: MovedAside, Name: name, Path: path, MovedTo: to})
	}
	return to, err
}

// asideFiles gathers single files of one skill in one new folder in aside/.
type asideFiles struct {
	layout
	name  string
	to    string
	files []string
}

// add moves what is at path in, as the skill's file.
func (a *asideFiles) add(file, path string) error {
	to, err := a.pathFor(file)
	if err != nil {
		return err
	}
	if err := move(path, to); err != nil {
		return ignoreMissing(err)
	}
	a.files = append(a.files, file)
	return a.disable(to)
}

func (a *asideFiles) addCopy(f skill.File) error {
	to, err := a.pathFor(f.Path)
	if err != nil {
		return err
	}
	if err := atomicfile.Write(to, f.Data, modeOf(f)); err != nil {
		return err
	}
	a.files = append(a.files, f.Path)
	return a.disable(to)
}

func (a *asideFiles) pathFor(file string) (string, error) {
	if a.to == "" {
		a.to = a.newAsidePath(a.name)
	}
	to := unusedPath(filepath.Join(a.to, file))
	return to, os.MkdirAll(filepath.Dir(to), 0o755)
}

// report names the files that came from dir, if there were any.
func (a *asideFiles) report(report func(Change), dir string) {
	if len(a.files) > 0 {
		report(Change{Kind: MovedAside, Name: a.name, Path: dir, MovedTo: a.to, Files: a.files})
	}
}
