package folder

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/skillbus/skillbus/pkg/git"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/agent/fspath"
)

// ErrTracked refuses a change to a folder that is only checked.
var ErrTracked = errors.New("git tracks the skills here, so skillbus writes nothing; allow it with --tracked")

// IsCheckedOnly reports whether the skills in dir are checked where they lie,
// because it is a project's folder or git tracks skills in it.
func IsCheckedOnly(dir string) bool {
	_, checkOnly, _ := findState(dir)
	return checkOnly
}

// AllowTracked lets skillbus write in dir although git tracks it, as in a dotfiles
// repository. It lasts.
func AllowTracked(dir string) error {
	l, err := createLayout(dir)
	if err != nil {
		return err
	}
	if err := l.updateRecord(func(r *record) { r.Tracked = true }); err != nil {
		return err
	}
	return forgetProject(l.dir)
}

// GateProject makes dir a project's folder, even if git tracks nothing in it yet,
// and returns its scope. Nothing is written in the checkout.
func GateProject(dir string) (scope string, err error) {
	dir = fspath.Resolve(dir)
	if own, err := findLayout(dir); err == nil && own.inUse() {
		return "", fmt.Errorf("%s has been synced as an agent's own folder, but %w", dir, ErrTracked)
	}
	l, err := projectLayout(dir)
	if err != nil {
		return "", err
	}
	if scope := l.readRecord().Scope; scope != "" {
		return scope, nil
	}
	if scope, err = deriveScope(dir); err != nil {
		return "", err
	}
	return scope, l.updateRecord(func(r *record) { r.Scope = scope })
}

// projectLayout keeps the state outside the checkout, and out of reach of a commit.
func projectLayout(dir string) (layout, error) {
	config, err := os.UserConfigDir()
	if err != nil {
		return layout{}, fmt.Errorf("there is no place for the state of %s: %w", dir, err)
	}
	return layout{dir: dir, state: filepath.Join(config, "skillbus", "projects", hashOf([]byte(dir)))}, nil
}

func forgetProject(dir string) error {
	if l, err := projectLayout(dir); err == nil {
		return os.RemoveAll(l.state)
	}
	return nil
}

// findRecorded returns the layout under which dir has been synced, if it has.
func findRecorded(dir string) (l layout, isProject bool, err error) {
	if l, err = findLayout(dir); err != nil {
		return l, false, err
	}
	if project, err := projectLayout(l.dir); err == nil && fspath.Exists(project.recordFile()) {
		return project, true, nil
	}
	return l, false, nil
}

// findState is findRecorded, and also says whether dir may only be checked.
func findState(dir string) (l layout, checkOnly bool, err error) {
	l, isProject, err := findRecorded(dir)
	if err != nil || isProject || l.committed {
		return l, isProject || l.committed, err
	}
	if _, inCheckout := git.Find(l.dir); !inCheckout || l.readRecord().Tracked {
		return l, false, nil
	}
	tracked, err := git.Tracked(l.dir)
	if err != nil {
		return l, false, fmt.Errorf("%s is in a git checkout, but what git tracks is unknown (%w); put that right, or allow writing there with --tracked", dir, err)
	}
	// A folder that a repository only links to is tracked as that one link.
	return l, slices.ContainsFunc(tracked, func(file string) bool {
		return skill.IsSkillFile(filepath.Base(file)) || isLink(l.join(file)) && isSkill(l.join(file))
	}), nil
}

// openLayout returns the layout for a pass. A tracked folder that has never been
// synced is a project's.
func openLayout(dir string) (l layout, checkOnly bool, err error) {
	l, checkOnly, err = findState(dir)
	switch {
	case err != nil && fspath.Exists(dir) && l.dir != "":
		return l, false, err
	case !checkOnly:
		l, err = createLayout(dir)
		return l, false, err
	case !l.inUse():
		if _, err := GateProject(dir); err != nil {
			return l, true, err
		}
		return findRecorded(dir)
	}
	return l, true, nil
}
