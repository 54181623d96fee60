package folder

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/agent/fspath"
)

// readOriginal reads a skill as import submits it.
func readOriginal(dir string) (*skill.Bundle, error) { return skill.Baseline{InUse: true}.Read(dir) }

// originalDigest is "" if dir cannot be read.
func originalDigest(dir string) string {
	bundle, err := readOriginal(dir)
	if err != nil {
		return ""
	}
	return bundle.Digest()
}

// isUndecided reports whether a gated folder above dir has it as an undecided original.
func isUndecided(dir string) bool {
	for above, below := filepath.Dir(dir), dir; above != below; above, below = filepath.Dir(above), above {
		_, g := gateOf(above)
		path, _ := filepath.Rel(above, dir) // both are absolute
		if _, found := g.Originals[path]; found {
			return true
		}
	}
	return false
}

// originalOf returns the path of the original that a skill takes over, or "". Of
// several, it prefers the one that was approved, and then the one in its place.
func (p *pass) originalOf(j *job) (best string) {
	bestRank := -1
	for _, path := range slices.Sorted(maps.Keys(p.gate.Originals)) {
		rank := 0
		if p.gate.Digests[path] == j.Digest {
			rank += 2
		}
		if path == j.folder {
			rank++
		}
		if p.gate.Originals[path] == j.Name && rank > bestRank {
			best, bestRank = path, rank
		}
	}
	return best
}

// claimFolder leaves in a skill's place either nothing, or a real folder that
// becomes the installed skill.
func (p *pass) claimFolder(j *job, e *entry) error {
	if err := p.clearFolder(j); err != nil {
		return err
	}
	path := p.originalOf(j)
	if path == "" {
		return nil
	}
	original, err := readOriginal(p.join(path))
	if err != nil {
		original = j.version // the files that differ go aside one by one
	}
	// If this very original was approved, what has changed since is an edit.
	if p.gate.Digests[path] == j.Digest {
		j.old = j.version
	}
	e.Local = append(e.Local, original.LeftOut...)
	change := Change{Kind: TakenOver, Name: j.Name, Path: p.join(path)}
	if source := skill.SourceDir(p.join(path)); !p.gates(source) {
		change.Kind, change.MovedTo = Linked, source
		err = p.takeOverLinks(j, path, original)
	} else if change.MovedTo, err = p.copyAside(j.Name, original); err == nil {
		err = p.renameOriginal(path, j.folder)
	}
	if err == nil {
		p.Report(change)
	}
	return err
}

// clearFolder makes way for a skill, unless its own files are what is there.
// Originals of other skills are renamed, and so stay live.
func (p *pass) clearFolder(j *job) error {
	own := p.originalOf(j)
	if !fspath.Exists(j.dir) || own != "" && sameFile(p.join(own), j.dir) {
		return nil
	}
	for path := range p.gate.Originals {
		// On a file system that ignores case, "Name" is in the way too.
		if first := firstPart(path); strings.EqualFold(first, j.folder) && sameFile(p.join(first), j.dir) {
			renamed := filepath.Base(unusedPath(j.dir + ".original"))
			if err := p.renameOriginal(first, renamed); err != nil {
				return err
			}
			p.Report(Change{Kind: Renamed, Name: j.Name, Path: j.dir, MovedTo: p.join(renamed)})
			return nil
		}
	}
	if isFolder(j.dir) && own == "" {
		c, err := skill.Baseline{Version: j.version, Next: j.version, NoExecutableBit: p.record.NoExecutableBit}.Compare(j.dir)
		if err == nil && isApproved(c) {
			// Someone else wrote these files, so a revocation must not delete the last copy.
			if len(c.Same) > 0 {
				_, err = p.copyAside(j.Name, j.version)
			}
			return err
		}
	}
	return p.evict(j.folder)
}

// renameOriginal renames a folder that is an original or holds some. The gate
// file has both names first, in case of a crash.
func (p *pass) renameOriginal(from, to string) error {
	if from == to {
		return nil
	}
	var renamed []string
	for _, path := range slices.Collect(maps.Keys(p.gate.Originals)) {
		if fspath.Within(path, from) {
			newPath := to + path[len(from):]
			p.gate.Originals[newPath], p.gate.Digests[newPath] = p.gate.Originals[path], p.gate.Digests[path]
			renamed = append(renamed, path)
		}
	}
	if err := p.recordMove(gateMove{From: from, To: p.join(to)}); err != nil {
		return err
	}
	p.unwatch(p.join(from))
	if err := os.Rename(p.join(from), p.join(to)); err != nil {
		return err
	}
	for _, path := range renamed {
		p.gate.forgetOriginal(path)
	}
	removeEmptyParents(p.dir, from)
	return nil
}

// withdrawOriginals moves aside the originals that an owner has turned down.
func (p *pass) withdrawOriginals(withdrawn map[string]bool) {
	for _, path := range slices.Sorted(maps.Keys(p.gate.Originals)) {
		name := p.gate.Originals[path]
		if withdrawn[path] && skill.BareName(name) != path {
			if found, _ := identify(p.join(path)); found == path {
				name = path // whatever the gate file says
			}
		}
		if withdrawn[name] {
			p.noteError(name, p.join(path), p.setOriginalAside(path))
		}
	}
	// Lifting the gate must not bring to life a new skill that was turned down.
	p.gate.Moves = slices.DeleteFunc(p.gate.Moves, func(m gateMove) bool { return withdrawn[m.Name] })
}

// retireOriginals moves aside the further originals of skills that are installed.
func (p *pass) retireOriginals() {
	for _, path := range slices.Sorted(maps.Keys(p.gate.Originals)) {
		name := p.gate.Originals[path]
		if e := p.record.Skills[skill.BareName(name)]; e != nil && e.Name == name && e.Digest != "" {
			if path == skill.BareName(name) {
				p.gate.forgetOriginal(path)
			} else {
				p.noteError(name, p.join(path), p.setOriginalAside(path))
			}
		}
	}
}

func (p *pass) setOriginalAside(path string) error {
	if err := p.splitLinks(path); err != nil {
		return err
	}
	link, _ := os.Readlink(p.join(path)) // "" for a folder
	to, err := p.setAside(p.gate.Originals[path], p.join(path))
	if to != "" {
		p.gate.addMove(gateMove{From: path, To: to, Link: link})
		p.gate.forgetOriginal(path)
	}
	return err
}
