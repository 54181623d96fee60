package folder

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/agent/fspath"
)

// Custody is how a skill came to be in a skills folder.
type Custody int

// The kinds of custody.
const (
	// Foreign is a skill that sync leaves alone.
	Foreign Custody = iota
	// Original was in a folder when it was gated, and is not yet decided.
	Original
	// Gated was installed, or is in a gated folder where nothing else may stay.
	Gated
	// Project is in a project's folder, where it is checked and never changed.
	Project
)

// Skill is what a skills folder's own state says of one folder in it.
type Skill struct {
	Dir     string
	Custody Custody
	// Name is the skill's full name, or "" if it has no usable one.
	Name string
	// Grant is the active version and its grant, as the server last delivered them.
	// It is nil if there is none, or if the server has since refused the token.
	Grant *api.Grant
	// Confirmed is when the server last did so, or zero if that is unknown.
	Confirmed time.Time

	layout layout
	record record
	entry  entry
}

// Lookup describes the skill in dir, such as ~/.claude/skills/notes. It asks no
// server, changes nothing, and reads the skill only if it has never been synced.
func Lookup(dir string) Skill {
	l, r, _ := findEntry(dir)
	if l.dir == "" {
		return Skill{Dir: dir}
	}
	g, gateErr := l.readGate()
	return l.lookup(dir, r, g, gateErr)
}

// LookupAll is Lookup for each folder and link in the skills folder dir.
func LookupAll(dir string) (skills []Skill, err error) {
	l, _, err := findRecorded(dir)
	if err != nil {
		return nil, err
	}
	r := l.readRecord()
	g, gateErr := l.readGate()
	entries, err := os.ReadDir(dir)
	for _, e := range entries {
		if !e.Type().IsRegular() && l.join(e.Name()) != l.state {
			skills = append(skills, l.lookup(filepath.Join(dir, e.Name()), r, g, gateErr))
		}
	}
	return skills, err
}

// ScopeOf returns the scope of a project's skills folder, or "" for any other.
func ScopeOf(dir string) string {
	l, err := projectLayout(fspath.Resolve(dir))
	if err != nil {
		return ""
	}
	return l.readRecord().Scope
}

func (l layout) lookup(dir string, r record, g gate, gateErr error) Skill {
	s, folder := Skill{Dir: dir, layout: l, record: r}, filepath.Base(dir)
	e := r.Skills[folder]
	name, isOriginal := g.Originals[folder]
	switch {
	case IsAgentFolder(dir):
		return s
	case s.record.Scope != "":
		s.Custody = Project
	case isOriginal && (e == nil || e.Digest == ""):
		s.Custody, s.Name = Original, name
		return s
	case e != nil || g.Inbox != "" || gateErr != nil:
		s.Custody = Gated
	default:
		return s
	}
	if e == nil {
		if s.Name, _ = skill.FoldName(folder); s.Custody == Project {
			if name, _ := identify(dir); cmp.Or(name, s.Name) != "" {
				s.Name = skill.JoinName(s.record.Scope, cmp.Or(name, s.Name))
			}
		}
		return s
	}
	s.Name, s.Grant, s.entry = e.Name, e.Grant, *e
	if info, err := os.Stat(s.layout.confirmedFile()); err == nil {
		s.Confirmed = info.ModTime()
	}
	return s
}

// findEntry returns the record of the folder that holds dir, and the entry of dir
// if it has one. The layout is zero if there is no such folder.
func findEntry(dir string) (layout, record, *entry) {
	parent, err := fspath.Real(filepath.Dir(filepath.Clean(dir)))
	if err != nil {
		return layout{}, record{}, nil
	}
	l, _, _ := findRecorded(parent) // it has just been resolved
	// A project's skills stay nested, however deep.
	for above, below := parent, ""; above != below && !l.inUse(); above, below = filepath.Dir(above), above {
		if project, err := projectLayout(above); err == nil && project.inUse() {
			l = project
		}
	}
	if l.dir == "" {
		return layout{}, record{}, nil
	}
	r := l.readRecord()
	path, _ := filepath.Rel(l.dir, filepath.Join(parent, filepath.Base(dir)))
	return l, r, r.Skills[path]
}

// Intact reports whether all that could be loaded from the folder is the version
// with this digest. Saved state, secrets and litter are no edit. Neither is
// Python's cache, so call [Skill.RemoveBytecode] before the skill is used.
func (s Skill) Intact(digest string) bool {
	version := s.layout.storedVersion(s.Name, digest)
	if version == nil {
		version = versionIn(s.Dir, digest)
	}
	if version == nil {
		// A project's skill or an original may be approved before any sync.
		baseline := s.record.baseline(&s.entry, s.layout.storedVersion(s.Name, s.entry.Digest))
		baseline.InUse = s.entry.Digest == ""
		bundle, err := baseline.Read(s.Dir)
		if err != nil || bundle.Digest() != digest {
			return false
		}
		version = bundle
	}
	files, err := differences(s.record.baseline(&s.entry, version), s.Dir)
	return err == nil && len(files) == 0
}

// RemoveBytecode deletes Python's caches in the folder, which could run in place
// of the approved source.
func (s Skill) RemoveBytecode() error {
	return errors.Join(removeCaches(s.Dir), removeCaches(skill.SourceDir(s.Dir)))
}

func removeCaches(dir string) error {
	return filepath.WalkDir(dir+string(filepath.Separator), func(path string, e fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return ignoreMissing(err)
		case e.IsDir() && skill.IsLocal(e.Name()) && !skill.IsBytecodeFolder(e.Name()):
			return filepath.SkipDir
		case !e.IsDir() && isCached(filepath.ToSlash(path)) && strings.EqualFold(filepath.Ext(path), ".pyc"):
			return ignoreMissing(os.Remove(path))
		}
		return nil
	})
}
