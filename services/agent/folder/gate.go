package folder

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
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

// DefaultInbox is beside dir, so that a draft is moved there whole. No agent
// loads skills from it.
func DefaultInbox(dir string) string { return filepath.Clean(dir) + inboxSuffix }

const inboxSuffix = "-inbox"

// InboxOf returns the inbox of dir, if dir is gated.
func InboxOf(dir string) (inbox string, gated bool) {
	_, g := gateOf(dir)
	return g.Inbox, g.Inbox != ""
}

// Originals lists the folders in dir that stay live until an owner decides.
func Originals(dir string) (paths []string) {
	l, g := gateOf(dir)
	for _, path := range slices.Sorted(maps.Keys(g.Originals)) {
		paths = append(paths, l.join(path))
	}
	return paths
}

// gateOf returns the zero gate for a folder that is missing, or has none that can be read.
func gateOf(dir string) (layout, gate) {
	l, err := findLayout(dir)
	if err != nil {
		return l, gate{}
	}
	g, _ := l.readGate() // a sync reports the error
	return l, g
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
		if !isGatedPath(path) || !fspath.Exists(l.join(path)) || IsAgentFolder(l.join(firstPart(path))) {
			delete(g.Originals, path)
			continue
		}
		if !isName(name) {
			g.Originals[path], _ = identify(l.join(path))
		}
		digests[path] = g.Digests[path]
	}
	g.Digests = digests
	g.Moves = slices.DeleteFunc(g.Moves, func(m gateMove) bool { return !isGatedPath(m.From) })
	return g, nil
}

// isGatedPath reports whether a path from the gate file is one in the skills folder.
func isGatedPath(path string) bool {
	return filepath.IsLocal(path) && filepath.Clean(path) == path && path != "." && firstPart(path) != stateName
}

func (g *gate) forgetOriginal(path string) {
	delete(g.Originals, path)
	delete(g.Digests, path)
}

// gateMove is something that gating took from its place.
type gateMove struct {
	From string `json:"from"` // relative to the skills folder
	// To is where it is now, or for a link the installed skill that replaced it.
	To string `json:"to,omitempty"`
	// Link is the target of the link that was at From.
	Link string `json:"link,omitempty"`
	// Name is set for a skill that was written after the folder was gated.
	Name string `json:"name,omitempty"`
}

// recordMove comes before the move. One that a crash prevents is never undone,
// since its From still exists.
func (p *pass) recordMove(m gateMove) error {
	p.gate.addMove(m)
	return p.saveGate()
}

func (g *gate) addMove(m gateMove) {
	if !slices.Contains(g.Moves, m) {
		g.Moves = append(g.Moves, m)
	}
}

func (p *pass) saveGate() error {
	if p.gate.Inbox == "" {
		return nil
	}
	return writeJSON(p.gateFile(), p.gate)
}
