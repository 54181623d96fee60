package skill

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
)

// Find returns every skill's folder at or under each path, once, in a
// stable order. A path may be a SKILL.md itself. Find enters
// hidden and linked folders, but not local ones, nor a skill: everything under
// a skill belongs to it. problems holds what could not be searched, and files
// that were evidently meant to be a SKILL.md.
func Find(paths ...string) (dirs []string, problems []*Error) {
	dirs, _, problems = FindWithPlugins(paths...)
	return dirs, problems
}

// FindWithPlugins is [Find], and also returns the plugins that Claude Code loads
// although they are no skills: those in a folder named skills, with no SKILL.md
// of their own. The skills inside them are among dirs.
func FindWithPlugins(paths ...string) (dirs, plugins []string, problems []*Error) {
	f := newFinder(disk{})
	f.findAll(paths)
	return f.dirs, f.plugins, f.problems
}

type finder struct {
	volume
	plugins  []string
	dirs     []string
	problems []*Error
	links    []string        // to folders, not yet searched
	seen     map[string]bool // by real path, so that links can neither loop nor repeat
}

func newFinder(v volume) *finder { return &finder{volume: v, seen: map[string]bool{}} }

func (f *finder) findAll(paths []string) {
	for _, path := range paths {
		f.start(filepath.Clean(path))
		// Links come last, so that a skill is known by its own folder if it can be.
		for ; len(f.links) > 0; f.links = f.links[1:] {
			f.enter(f.links[0])
		}
	}
}

func (f *finder) start(path string) {
	info, err := f.stat(path)
	switch {
	case err != nil:
		f.problems = append(f.problems, asError(path, err))
	case info.IsDir():
		f.enter(path)
	case IsSkillFile(filepath.Base(path)):
		f.enter(filepath.Dir(path))
	case isOneOf(filepath.Ext(path), ".zip", ".skill", ".tar", ".tgz", ".gz"):
		f.problems = append(f.problems, &Error{Path: path, Message: "this is an archive; unpack it and give the folder (skillbus scan can read it first)"})
	default:
		f.problems = append(f.problems, &Error{Path: path, Message: "this is not a folder or a SKILL.md; give the skill's folder"})
	}
}

// enter searches a folder whose real path is not yet known.
func (f *finder) enter(dir string) {
	resolved, err := f.realPath(dir)
	if err != nil {
		f.problems = append(f.problems, asError(dir, err))
		return
	}
	f.search(dir, resolved)
}

func (f *finder) search(dir, resolved string) {
	if f.seen[resolved] {
		return
	}
	f.seen[resolved] = true
	entries, err := f.readDir(dir)
	if err != nil {
		f.problems = append(f.problems, asError(dir, err))
		return
	}
	if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return IsSkillFile(e.Name()) && !e.IsDir() }) {
		f.dirs = append(f.dirs, dir)
		return
	}
	if (isInSkillsFolder(dir) || isInSkillsFolder(resolved)) && isPlugin(f.volume, dir) {
		f.plugins = append(f.plugins, dir)
	}
	for _, e := range entries {
		path := filepath.Join(dir, e.Name())
		switch {
		case IsLocal(e.Name()):
		case e.IsDir():
			f.search(path, filepath.Join(resolved, e.Name()))
		case isOneOf(e.Name(), "SKILL.md.txt", "SKILL.md.md", "SKILL.md.rtf", "SKILL.txt", "SKILL.markdown", "SKILL.md ", "SKILL .md", "SKILL (1).md"):
			f.problems = append(f.problems, &Error{Path: path, Message: "no agent loads " + quote(e.Name()) + "; rename it to SKILL.md"})
		case strings.HasSuffix(e.Name(), `\`+FileName):
			f.problems = append(f.problems, &Error{Path: path, Message: "a zip from Windows was unpacked without its folders; unpack it again with unzip"})
		case !e.Type().IsRegular(): // a link, or a junction on Windows
			if info, err := f.stat(path); err != nil {
				f.problems = append(f.problems, &Error{Path: path, Message: "the link is broken or loops; remove it, or point it at a skill's folder"})
			} else if info.IsDir() {
				f.links = append(f.links, path)
			}
		}
	}
}

func isInSkillsFolder(dir string) bool { return filepath.Base(filepath.Dir(dir)) == "skills" }

// asError reports any failure at path as a problem with it.
func asError(path string, err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	if errors.Is(err, fs.ErrNotExist) {
		return &Error{Path: path, Message: "no such file or folder; check the path"}
	}
	return &Error{Path: path, Message: "cannot be read: " + err.Error()}
}

// PluginManifest makes a folder among Claude Code's skills a plugin, with or
// without a SKILL.md. A plugin's hooks and servers start with every session.
const PluginManifest = ".claude-plugin/plugin.json"

// IsPlugin reports whether dir has a [PluginManifest].
func IsPlugin(dir string) bool { return isPlugin(disk{}, dir) }

func isPlugin(v volume, dir string) bool {
	_, err := v.stat(filepath.Join(dir, PluginManifest))
	return err == nil
}
