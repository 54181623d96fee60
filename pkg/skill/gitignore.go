package skill

import (
	"bytes"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/git-pkgs/gitignore"

	"github.com/skillbus/skillbus/pkg/git"
)

const ignoreFileName = ".gitignore"

// ignoreRules says what git ignores in one skill. The skill's own .gitignore
// files count everywhere, even for a file that git tracks, because the server
// applies them too. Credentials count as ignored.
type ignoreRules struct {
	read   func(file string) []byte
	own    *gitignore.Matcher
	loaded map[string]bool // the folders whose .gitignore is in own

	baseline *Bundle
	excluded map[string]bool

	// The rest is set if the skill is in a checkout.
	outer   *gitignore.Matcher
	prefix  string                 // the skill's folder within it
	tracked func() map[string]bool // files, and the folders above them
}

// ignoreFile is the text of an ignore file, and the folder that it governs.
type ignoreFile struct {
	dir  string
	text []byte
}

func readIgnoreFile(dir, name string) ignoreFile {
	return ignoreFile{dir, []byte(decode(readSmallFile(name)))}
}

// newIgnoreRules also takes UTF-16, which git does not. Windows PowerShell's > writes
// that, and its user has still named what must stay private.
func newIgnoreRules(readBytes func(file string) []byte) *ignoreRules {
	read := func(file string) []byte { return []byte(decode(readBytes(file))) }
	own := compileIgnoreFiles([]ignoreFile{{text: read(ignoreFileName)}}, FileName)
	return &ignoreRules{read: read, own: own, loaded: map[string]bool{".": true}}
}

func (b *Bundle) ignoreRules() *ignoreRules {
	return newIgnoreRules(func(name string) []byte {
		file, _ := b.File(name)
		return file.Data
	})
}

func ignoreRulesAt(dir string) *ignoreRules {
	r := newIgnoreRules(func(file string) []byte { return readSmallFile(filepath.Join(dir, file)) })
	source := SourceDir(dir)
	checkout, ok := git.Find(source)
	if !ok {
		return r
	}
	files := []ignoreFile{readIgnoreFile("", checkout.UserExcludes()), readIgnoreFile("", checkout.Excludes())}
	r.prefix = checkout.Rel(source)
	if r.prefix != "." {
		above := ""
		for name := range strings.SplitSeq(r.prefix, "/") {
			files = append(files, readIgnoreFile(above, filepath.Join(checkout.Root, above, ignoreFileName)))
			above = path.Join(above, name)
		}
	}
	r.outer = compileIgnoreFiles(files, path.Join(r.prefix, FileName))
	r.tracked = sync.OnceValue(func() map[string]bool {
		tracked := map[string]bool{}
		files, _ := git.Tracked(source) // without git, the rules alone decide
		for _, file := range files {
			for ; file != "."; file = path.Dir(file) {
				tracked[file] = true
			}
		}
		return tracked
	})
	return r
}

// compileIgnoreFiles drops each pattern that ignores skillFile. Such a pattern
// keeps the whole skill out of git, and says nothing about one of its files.
func compileIgnoreFiles(files []ignoreFile, skillFile string) *gitignore.Matcher {
	compile := func(files ...ignoreFile) *gitignore.Matcher {
		m := gitignore.New("")
		for _, f := range files {
			m.AddPatterns(f.text, f.dir)
		}
		return m
	}
	if all := compile(files...); !all.Match(skillFile) {
		return all
	}
	var kept []ignoreFile
	for _, f := range files {
		for line := range bytes.Lines(f.text) {
			if pattern := (ignoreFile{f.dir, line}); !compile(pattern).Match(skillFile) {
				kept = append(kept, pattern)
			}
		}
	}
	return compile(kept...)
}

func (r *ignoreRules) ignores(file string, isDir bool) bool {
	r.load(path.Dir(file))
	suffix := ""
	if isDir {
		suffix = "/"
	}
	own := r.own.MatchDetail(file + suffix)
	if !isDir && r.isCredential(file) {
		// Only a line with its very name ships one, and no !*.json.
		return own.Ignored || path.Base(strings.TrimSpace(strings.TrimPrefix(own.Pattern, "!"))) != path.Base(file)
	}
	if own.Matched {
		return own.Ignored && !IsSkillFile(file)
	}
	if IsSkillFile(file) || !r.isExcluded(file) && (r.outer == nil || !r.outer.Match(path.Join(r.prefix, file)+suffix)) {
		return false
	}
	return !r.inBaseline(file) && !r.tracks(file)
}

// isCredential is [IsCredential], except for a file of public certificates.
func (r *ignoreRules) isCredential(file string) bool {
	if !IsCredential(file) || !strings.EqualFold(path.Ext(file), ".pem") {
		return IsCredential(file)
	}
	text := r.read(file)
	certificates := bytes.Count(text, []byte("-----BEGIN CERTIFICATE-----"))
	return certificates == 0 || certificates != bytes.Count(text, []byte("-----BEGIN"))
}

func (r *ignoreRules) isExcluded(file string) bool {
	return file != "." && (r.excluded[file] || r.isExcluded(path.Dir(file)))
}

func (r *ignoreRules) inBaseline(file string) bool {
	return r.baseline != nil && slices.ContainsFunc(r.baseline.Files, func(f File) bool {
		return f.Path == file || strings.HasPrefix(f.Path, file+"/")
	})
}

func (r *ignoreRules) tracks(file string) bool { return r.tracked != nil && r.tracked()[file] }

// load adds the .gitignore of dir after those above it, so that it overrides them.
func (r *ignoreRules) load(dir string) {
	if !r.loaded[dir] {
		r.loaded[dir] = true
		r.load(path.Dir(dir))
		r.own.AddPatterns(r.read(path.Join(dir, ignoreFileName)), dir)
	}
}

// leavesOut reports whether a file or folder stays out of every draft.
func (r *ignoreRules) leavesOut(file string, isDir bool) bool {
	if isDir {
		return r.ignores(file, true)
	}
	return !classify(file, false, r.ignores(file, false)).entersDraft()
}

// readSmallFile returns nothing for a pipe, a device or a huge file.
func readSmallFile(name string) []byte {
	info, err := os.Stat(name)
	if err != nil || !isSmallFile(info) {
		return nil
	}
	text, _ := os.ReadFile(name) // git passes over such a file too
	return text
}

func isSmallFile(info fs.FileInfo) bool {
	return info.Mode().IsRegular() && info.Size() <= MaxSkillFileSize
}
