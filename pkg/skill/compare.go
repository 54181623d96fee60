package skill

import (
	"bytes"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
)

// Baseline is the version that a folder began from. It tells an edit from the
// state that a skill has saved.
type Baseline struct {
	Version *Bundle
	// Next is set while the folder is being rewritten to that version. A file of
	// either is then no edit, and neither is a missing one.
	Next *Bundle
	// Include lists data files that are known to be edits. Exclude lists files and
	// folders to treat as git-ignored, because they were where they came from.
	Include, Exclude []string
	// InUse says that the skill may have run in the folder. With no Version, data
	// that looks saved then counts as such, unless git tracks it.
	InUse bool
	// NoExecutableBit is set on a file system that does not keep one.
	NoExecutableBit bool
}

// Comparison sorts all that is in a folder. Its paths are relative to the
// folder, with slashes.
type Comparison struct {
	// Same holds the files that are as the baseline has them.
	Same map[string]File
	// Edits belong in a draft.
	Edits []Edit
	// Data is the skill's saved state, and Local its secrets and dependencies. Like
	// Litter, they stay where they are and are never uploaded.
	Data, Local, Litter []string
	// Bytecode could run in place of approved source. Hidden files could be loaded
	// too, and no draft would show them, mostly because git ignores them.
	Bytecode, Hidden []string
}

// Edit is a file that was added, changed or removed.
type Edit struct {
	File
	Removed bool
	// Irregular marks a link, a pipe, or what is unreadable or over a limit.
	Irregular bool
}

// Compare reads dir. It enters no linked folder.
func (b Baseline) Compare(dir string) (*Comparison, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	c := &comparer{Baseline: b, dir: dir, found: map[string]bool{}, Comparison: Comparison{Same: map[string]File{}}}
	c.addEntries(".", entries)
	for _, f := range b.Version.Files {
		if b.Next == nil && !c.found[f.Path] && !c.wasLocal(f.Path) {
			c.Edits = append(c.Edits, Edit{File: File{Path: f.Path}, Removed: true})
		}
	}
	c.addNamedFiles()
	return &c.Comparison, nil
}

// Read is the function [Read], but also leaves out saved state.
func (b Baseline) Read(dir string) (*Bundle, error) {
	state, err := b.savedState(dir)
	if err != nil {
		return nil, err
	}
	rules := b.ignoreRulesAt(dir)
	bundle, err := read(disk{}, dir, allFiles, func(file string, isDir bool) bool {
		if b.InUse && b.Version == nil && !isDir && looksSaved(file) && !rules.tracks(file) {
			// An executable would be an edit once the skill is installed.
			info, err := os.Stat(filepath.Join(dir, file))
			state[file] = err == nil && info.Mode()&0o100 == 0
		}
		return state[file] || rules.leavesOut(file, isDir)
	})
	if err != nil {
		return nil, In(dir, err)
	}
	if b.NoExecutableBit {
		for i, f := range bundle.Files {
			bundle.Files[i].Executable = b.isExecutable(f.Path)
		}
	}
	return bundle, nil
}

// savedState returns the data files in dir that the version lacks. If dir is linked
// file by file, those of its source count too, since Compare enters no linked folder.
func (b Baseline) savedState(dir string) (map[string]bool, error) {
	state := map[string]bool{}
	if b.Version == nil {
		return state, nil
	}
	resolved, _ := disk{}.realPath(dir) // Compare reports the error
	folders := []string{dir}
	if source := SourceDir(dir); source != resolved {
		folders = append(folders, source)
	}
	for _, folder := range folders {
		c, err := b.Compare(folder)
		if err != nil {
			return nil, err
		}
		for _, file := range c.Data {
			state[file] = true
		}
	}
	return state, nil
}

// ignoreRulesAt lets no rule from outside the skill drop a file of the baseline.
func (b Baseline) ignoreRulesAt(dir string) *ignoreRules {
	rules := ignoreRulesAt(dir)
	rules.baseline, rules.excluded = b.Version, map[string]bool{}
	for _, file := range b.Exclude {
		rules.excluded[file] = true
	}
	return rules
}

func (b Baseline) isExecutable(file string) bool {
	f, _ := b.Version.File(file)
	return f.Executable
}

type comparer struct {
	Baseline
	Comparison
	dir   string
	rules *ignoreRules // read when the first new file is met
	found map[string]bool
	size  int64 // of the edits
}

func (c *comparer) addEntries(dir string, entries []fs.DirEntry) {
	for _, e := range entries {
		file := path.Join(dir, e.Name())
		switch {
		case IsBytecodeFolder(e.Name()) && !e.IsDir(), c.hidesSkill(file, e):
			c.Hidden = append(c.Hidden, file)
		case IsLocal(e.Name()) && !IsBytecodeFolder(e.Name()) && classify(file, false, false) != litter:
			c.Local = append(c.Local, file)
		case e.IsDir():
			children, err := os.ReadDir(filepath.Join(c.dir, file))
			if err != nil && !os.IsNotExist(err) {
				c.Edits = append(c.Edits, Edit{File: File{Path: file}, Irregular: true})
			}
			c.addEntries(file, children)
		default:
			c.found[file] = true
			c.addFile(file)
		}
	}
}

// hidesSkill reports whether an agent would load from a folder, or a link to one,
// that is not looked into because it has the name of something local or of litter.
func (c *comparer) hidesSkill(file string, e fs.DirEntry) bool {
	if e.Type().IsRegular() || IsBytecodeFolder(e.Name()) {
		return false
	}
	name := strings.ToLower(e.Name())
	if !IsLocal(name) && (e.IsDir() || !isLitter(name) && !isSecretName(name)) {
		return false
	}
	dir := filepath.Join(c.dir, file)
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return false
	}
	children, _ := os.ReadDir(dir) // what cannot be read is not loaded either
	top, _, _ := strings.Cut(file, "/")
	return slices.ContainsFunc(children, func(child fs.DirEntry) bool { return IsSkillFile(child.Name()) }) ||
		isOneOf(top, "agents", "commands") && IsPlugin(c.dir)
}

func (c *comparer) addFile(file string) {
	approved := c.approved(file)
	if len(approved) > 0 {
		edit := c.readFile(file)
		for _, f := range approved {
			if !edit.Irregular && bytes.Equal(f.Data, edit.Data) && (f.Executable == edit.Executable || c.NoExecutableBit) {
				c.Same[file] = f
				return
			}
		}
		if c.wasLocal(file) {
			c.Local = append(c.Local, file)
		} else {
			c.addEdit(edit)
		}
		return
	}
	if c.rules == nil {
		c.rules = c.ignoreRulesAt(c.dir)
	}
	// A link to a folder could hold anything.
	info, err := os.Stat(filepath.Join(c.dir, file))
	runnable := err == nil && (info.IsDir() || info.Mode().IsRegular() && info.Mode()&0o100 != 0 && !c.NoExecutableBit)
	switch class := classify(file, runnable, c.rules.ignores(file, false)); {
	case class == bytecode:
		c.Bytecode = append(c.Bytecode, file)
	case class == hidden:
		c.Hidden = append(c.Hidden, file)
	case class == local:
		c.Local = append(c.Local, file)
	case class == litter:
		c.Litter = append(c.Litter, file)
	case class == data && !c.rules.tracks(file) && !slices.Contains(c.Include, file) && !c.isPluginSettings(file):
		c.Data = append(c.Data, file)
	default:
		c.addEdit(c.readFile(file))
	}
}

// wasLocal reports whether a file of the baseline would be left out of a draft
// today. The first release stored secrets, which their users may change freely.
func (c *comparer) wasLocal(file string) bool {
	f, _ := c.Version.File(file)
	return c.Version.IsLocal(f)
}

// isPluginSettings reports whether Claude Code reads the file as a plugin's.
func (c *comparer) isPluginSettings(file string) bool {
	return isOneOf(file, "settings.json") && IsPlugin(c.dir)
}

func (c *comparer) approved(file string) (files []File) {
	for _, version := range []*Bundle{c.Version, c.Next} {
		if f, ok := version.File(file); ok {
			files = append(files, f)
		}
	}
	return files
}

func (c *comparer) addEdit(edit Edit) {
	if c.size += int64(len(edit.Data)); c.size > MaxSize {
		edit.Data, edit.Irregular = nil, true
	}
	c.Edits = append(c.Edits, edit)
}

// readFile reads through a link, since what its text names counts.
func (c *comparer) readFile(file string) Edit {
	edit := Edit{File: File{Path: file}, Irregular: true}
	name := filepath.Join(c.dir, file)
	in, err := os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return edit
	}
	defer in.Close()
	info, err := in.Stat()
	if err != nil || !info.Mode().IsRegular() || info.Size() > MaxSize {
		return edit
	}
	text := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	if _, err := text.ReadFrom(in); err != nil {
		return edit
	}
	link, err := os.Lstat(name)
	edit.Irregular = err != nil || !link.Mode().IsRegular()
	edit.Data, edit.Executable = text.Bytes(), info.Mode()&0o100 != 0
	if c.NoExecutableBit {
		edit.Executable = c.isExecutable(file)
	}
	return edit
}

// addNamedFiles makes an edit of each file that an edit is the first to name. A
// file that the baseline names already is where the skill saves its state, and a
// credential is the user's own whoever names it.
func (c *comparer) addNamedFiles() {
	if len(c.Edits) == 0 {
		return
	}
	var edited []File
	for _, e := range c.Edits {
		if path.Base(e.Path) != ignoreFileName {
			edited = append(edited, e.File)
		}
	}
	isNewlyNamed := func(file string) bool {
		return !IsCredential(file) && names(edited, file) && !names(c.Version.Files, file) && (c.Next == nil || !names(c.Next.Files, file))
	}
	c.Data = slices.DeleteFunc(c.Data, func(file string) bool {
		named := isNewlyNamed(file)
		if named {
			c.addEdit(c.readFile(file))
		}
		return named
	})
	c.Local = slices.DeleteFunc(c.Local, func(file string) bool {
		named := classify(file, false, false) != local && path.Ext(file) != "" && isNewlyNamed(file)
		if named {
			c.Hidden = append(c.Hidden, file)
		}
		return named
	})
}

// names reports whether any of the texts has the file's name as a word.
func names(texts []File, file string) bool {
	name := path.Base(file)
	return slices.ContainsFunc(texts, func(f File) bool {
		if !bytes.Contains(f.Data, []byte(name)) {
			return false
		}
		word, err := regexp.Compile(`(^|[^\w.-])` + regexp.QuoteMeta(name) + `($|[^\w-])`)
		return err == nil && word.Match(f.Data)
	})
}
