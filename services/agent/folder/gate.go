package folder

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillbus/skillbus/pkg/skill"
)

const gateFile = "gate.json"

// gate is the state of a gated folder. Inbox is "" for any other.
type gate struct {
	Inbox string `json:"inbox"`
	// Originals maps the path of each undecided original, relative to the
	// folder, to its skill's name, or to "" if it has no usable one.
	Originals map[string]string `json:"originals"`
}

// Gate marks dir as gated. Each skill now in it stays live until an owner has
// decided on it; any that appears later is moved to inbox. Gating again takes
// stock afresh.
func Gate(dir, inbox string) error {
	f, err := openFolder(dir)
	if err != nil {
		return err
	}
	g := gate{Originals: map[string]string{}}
	if g.Inbox, err = f.inboxPath(inbox); err != nil {
		return err
	}
	lock, err := f.lock(context.Background())
	if err != nil {
		return err
	}
	defer lock.Close()
	for _, path := range f.otherSkills(f.readRecord().Skills) {
		g.Originals[path] = nameOf(f.path(path))
	}
	return writeJSON(filepath.Join(f.home, gateFile), g)
}

// Ungate undoes [Gate]. The skills in dir stay as they are.
func Ungate(dir string) error {
	f, err := findFolder(dir)
	if err != nil || !exists(filepath.Join(f.home, gateFile)) {
		return ignoreMissing(err)
	}
	lock, err := f.lock(context.Background())
	if err != nil {
		return err
	}
	defer lock.Close()
	return ignoreMissing(os.Remove(filepath.Join(f.home, gateFile)))
}

// DefaultInbox is beside dir, so that a draft is moved there whole. No agent
// loads skills from it.
func DefaultInbox(dir string) string { return filepath.Clean(dir) + "-inbox" }

// InboxOf returns the inbox of dir, if dir is gated.
func InboxOf(dir string) (inbox string, gated bool) {
	f, err := findFolder(dir)
	if err != nil {
		return "", false
	}
	g, _ := f.readGate() // a sync reports the fault
	return g.Inbox, g.Inbox != ""
}

func (f folder) readGate() (gate, error) {
	path := filepath.Join(f.home, gateFile)
	g, err := readJSON[gate](path)
	if errors.Is(err, fs.ErrNotExist) {
		return gate{}, nil
	}
	if err != nil || !filepath.IsAbs(g.Inbox) {
		return gate{}, fmt.Errorf("%s is damaged, so new skills are not moved to the inbox; run skillbus import on the folder again", path)
	}
	for path, name := range g.Originals {
		first := firstPart(path)
		if !filepath.IsLocal(path) || filepath.Clean(path) != path || first == "." || first == homeName || !exists(f.path(path)) {
			delete(g.Originals, path)
		} else if !isName(name) {
			g.Originals[path] = nameOf(f.path(path))
		}
	}
	return g, nil
}

// otherSkills lists the skills and plugins outside the given folders, relative
// to f.dir. A plugin comes before the skills inside it.
func (f folder) otherSkills(installed map[string]version) []string {
	entries, _ := os.ReadDir(f.dir) // every write will report the fault
	var paths []string
	for _, e := range entries {
		path := f.path(e.Name())
		if _, ours := installed[e.Name()]; ours || e.Type().IsRegular() || path == f.home {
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
			// A link to a skill in this folder is only another name for it.
			if resolved, _ := filepath.EvalSymlinks(dir); resolved == dir || !within(resolved, f.dir) {
				rel, _ := filepath.Rel(f.dir, dir)
				paths = append(paths, rel)
			}
		}
	}
	return paths
}

// isSkill reports whether dir has a SKILL.md of its own.
func isSkill(dir string) bool {
	entries, _ := os.ReadDir(dir)
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return skill.IsSkillFile(e.Name()) })
}

// nameOf returns the name that the skill in dir would be submitted under, or "".
func nameOf(dir string) string {
	bundle, err := skill.Read(dir)
	if err != nil {
		return ""
	}
	manifest, _ := bundle.Submittable()
	return manifest.Name
}

func firstPart(path string) string {
	first, _, _ := strings.Cut(path, string(filepath.Separator))
	return first
}

func ignoreMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// Originals lists the folders in dir that stay live until an owner decides.
func Originals(dir string) []string {
	f, err := findFolder(dir)
	if err != nil {
		return nil
	}
	g, _ := f.readGate() // a sync reports the fault
	var paths []string
	for _, path := range slices.Sorted(maps.Keys(g.Originals)) {
		paths = append(paths, f.path(path))
	}
	return paths
}
