package folder

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// originalsAt lists the originals that lie at or under the place of the skill
// name. On a file system that ignores case, that includes "Name".
func (p *pass) originalsAt(name string) []string {
	var paths []string
	for path := range p.gate.Originals {
		if first := firstPart(path); strings.EqualFold(first, name) && sameFile(p.path(first), p.path(name)) {
			paths = append(paths, path)
		}
	}
	return paths
}

// makeWay says what is to become of whatever is in the place of the skill name.
// Originals of other skills there are renamed, and so stay live.
func (p *pass) makeWay(name string) (leaver, error) {
	originals := p.originalsAt(name)
	if len(originals) == 0 {
		return p.installed(name), nil
	}
	if path := originals[0]; path == firstPart(path) && p.gate.Originals[path] == name {
		return leaver{name: name, path: path, as: TakenOver, passOnLocals: true}, nil
	}
	renamed := unused(p.path(name) + ".original")
	if err := os.Rename(p.path(name), renamed); err != nil {
		return leaver{}, err
	}
	for _, path := range originals {
		p.gate.Originals[filepath.Base(renamed)+path[len(firstPart(path)):]] = p.gate.Originals[path]
		delete(p.gate.Originals, path)
	}
	p.Report(Change{Kind: Renamed, Name: name, Path: p.path(name), MovedTo: renamed})
	return p.installed(name), p.save()
}

// takeOver retires each original whose approved version is installed.
func (p *pass) takeOver(active map[string]version) {
	for _, path := range slices.Sorted(maps.Keys(p.gate.Originals)) {
		name := p.gate.Originals[path]
		if v, ok := active[name]; ok && p.record.Skills[name].Digest == v.Digest && len(p.originalsAt(name)) == 0 {
			p.check(name, p.path(path), p.remove(leaver{name: name, path: path, as: TakenOver, passOnLocals: true}))
		}
	}
}

// splitLinks makes path removable without writing through a link: each linked
// folder above it becomes a real one that holds a link to every entry.
func (p *pass) splitLinks(path string) error {
	parent := filepath.Dir(path)
	if parent == "." {
		return nil
	}
	if err := p.splitLinks(parent); err != nil || isFolder(p.path(parent)) {
		return err
	}
	target, err := filepath.EvalSymlinks(p.path(parent))
	if err != nil {
		return err
	}
	entries, err := os.ReadDir(target)
	if err != nil {
		return err
	}
	job := unused(filepath.Join(p.work(), "_links"))
	draft := filepath.Join(job, slotDraft)
	if err := os.MkdirAll(draft, 0o755); err != nil {
		return err
	}
	for _, e := range entries {
		if err := os.Symlink(filepath.Join(target, e.Name()), filepath.Join(draft, e.Name())); err != nil {
			return err
		}
	}
	if err := os.Rename(draft, filepath.Join(job, slotSwap)); err != nil {
		return err
	}
	link, err := swap(job, p.path(parent))
	if err != nil {
		return err
	}
	if _, err := p.retire(leaver{path: parent, as: MovedAside}, link); err != nil {
		return err
	}
	return os.Remove(job)
}
