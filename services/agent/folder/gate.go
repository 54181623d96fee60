package folder

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/agent/fspath"
)

// gate is the state of a gated folder. Inbox is "" for any other.
type gate struct {
	Inbox string `json:"inbox"`
	// Originals maps the path of each undecided original, relative to the
	// folder, to its skill's name, or to "" if it has no usable one.
	Originals map[string]string `json:"originals"`
	// Digests holds what each original was when the folder was gated.
	Digests map[string]string `json:"digests,omitempty"`
	// Moves is what [Ungate] undoes, in the order in which it was done.
	Moves []gateMove `json:"moves,omitempty"`
}

// Imported is a folder that was submitted before its skills folder was gated.
type Imported struct{ Dir, Name string }

// Gate marks dir as gated. Each skill now in it stays live until an owner has
// decided on it; any that appears later is moved to inbox. Gating again takes
// stock afresh. It fails with [ErrTracked] where [IsCheckedOnly] is true.
func Gate(dir, inbox string, imported ...Imported) error {
	p, unlock, err := lockedPass(context.Background(), nil, dir, Options{})
	if err != nil {
		return err
	}
	defer unlock()
	g := gate{Originals: map[string]string{}, Digests: map[string]string{}, Moves: p.gate.Moves}
	if g.Inbox, err = resolveInbox(p.dir, inbox); err != nil {
		return err
	}
	names := map[string]string{}
	for _, i := range imported {
		names[skill.SourceDir(i.Dir)] = i.Name
	}
	for _, path := range p.otherSkills(p.record.Skills) {
		name, _ := identify(p.join(path))
		g.Originals[path], g.Digests[path] = cmp.Or(names[skill.SourceDir(p.join(path))], name), originalDigest(p.join(path))
	}
	return writeJSON(p.gateFile(), g)
}

// lockedPass is for a change to a folder that needs no delivery.
func lockedPass(ctx context.Context, server Server, dir string, o Options) (_ *pass, unlock func(), err error) {
	s, err := newSyncer(server, dir, o)
	if err != nil {
		return nil, nil, err
	}
	if IsCheckedOnly(dir) {
		return nil, nil, fmt.Errorf("%s: %w", dir, ErrTracked)
	}
	l, err := createLayout(dir)
	if err != nil {
		return nil, nil, err
	}
	lock, err := l.lock(ctx)
	if err != nil {
		return nil, nil, err
	}
	p := &pass{syncer: s, layout: l, record: l.readRecord()}
	p.gate, _ = l.readGate() // a sync reports the error
	return p, func() { _ = lock.Close() }, nil
}

// DefaultInbox is beside dir, so that a draft is moved there whole. No agent
// loads skills from it.
func DefaultInbox(dir string) string { return filepath.Clean(dir) + inboxSuffix }

const inboxSuffix = "-inbox"

// InboxOf returns the inbox of dir, if dir is gated.
func InboxOf(dir string) (inbox string, gated bool) {
	l, err := findLayout(dir)
	if err != nil {
		return "", false
	}
	g, _ := l.readGate() // a sync reports the error
	return g.Inbox, g.Inbox != ""
}

// Originals lists the folders in dir that stay live until an owner decides.
func Originals(dir string) (paths []string) {
	l, err := findLayout(dir)
	if err != nil {
		return nil
	}
	g, _ := l.readGate() // a sync reports the error
	for _, path := range slices.Sorted(maps.Keys(g.Originals)) {
		paths = append(paths, l.join(path))
	}
	return paths
}

func (l layout) readGate() (gate, error) {
	g, err := readJSON[gate](l.gateFile())
	if errors.Is(err, fs.ErrNotExist) || l.committed {
		return gate{}, nil
	}
	if err != nil || !filepath.IsAbs(g.Inbox) {
		return gate{}, fmt.Errorf("%s is damaged, so new skills are not moved to the inbox; run skillbus import on the folder again", l.gateFile())
	}
	if g.Originals == nil {
		g.Originals = map[string]string{}
	}
	digests := map[string]string{}
	for path, name := range g.Originals {
		if !isInside(path) || !fspath.Exists(l.join(path)) || IsAgentFolder(l.join(firstPart(path))) {
			delete(g.Originals, path)
			continue
		}
		if !isName(name) {
			g.Originals[path], _ = identify(l.join(path))
		}
		digests[path] = g.Digests[path]
	}
	g.Digests = digests
	g.Moves = slices.DeleteFunc(g.Moves, func(m gateMove) bool { return !isInside(m.From) })
	return g, nil
}

// isInside reports whether a path from the gate file is one in the skills folder.
func isInside(path string) bool {
	return filepath.IsLocal(path) && filepath.Clean(path) == path && path != "." && firstPart(path) != stateName
}

func (g *gate) forgetOriginal(path string) {
	delete(g.Originals, path)
	delete(g.Digests, path)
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
			// A link to a skill in this folder is only another name for it.
			if resolved, _ := filepath.EvalSymlinks(dir); resolved == dir || !fspath.Within(resolved, l.dir) {
				rel, _ := filepath.Rel(l.dir, dir)
				paths = append(paths, rel)
			}
		}
	}
	return paths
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
