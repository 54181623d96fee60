package skill

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"slices"
	"strings"
)

// File is one file of a skill.
type File struct {
	Path       string // relative to the skill's folder, with slashes
	Data       []byte
	Executable bool
}

// Bundle is one version of a skill.
type Bundle struct {
	Files   []File   // sorted by path
	LeftOut []string // the files and folders that were not bundled
}

// NewBundle checks paths and limits, and leaves out what [IsLocal] names. The result
// can be written to any file system without a file escaping or replacing
// another. It shares the files' data.
func NewBundle(files []File) (*Bundle, error) {
	b := &Bundle{Files: make([]File, 0, min(len(files), MaxFiles))}
	var used budget
	paths := pathSet{}
	for _, f := range files {
		if err := checkPath(f.Path); err != nil {
			return nil, err
		}
		if local := localPart(f.Path); local != "" {
			b.LeftOut = append(b.LeftOut, local)
			continue
		}
		if err := used.add(f.Path, int64(len(f.Data))); err != nil {
			return nil, err
		}
		if err := paths.add(f.Path); err != nil {
			return nil, err
		}
		b.Files = append(b.Files, f)
	}
	slices.SortFunc(b.Files, func(x, y File) int { return strings.Compare(x.Path, y.Path) })
	slices.Sort(b.LeftOut)
	b.LeftOut = slices.Compact(b.LeftOut)
	return b, nil
}

// WithoutLocalFiles returns the bundle as a draft may hold it: with no secret,
// litter or bytecode, and nothing that its own .gitignore files name. A version
// that the first release stored may have those.
func (b *Bundle) WithoutLocalFiles() *Bundle {
	draft := &Bundle{LeftOut: slices.Clone(b.LeftOut)}
	rules := b.ignoreRules()
	for _, f := range b.Files {
		if rules.leavesOut(f.Path, false) {
			draft.LeftOut = append(draft.LeftOut, f.Path)
		} else {
			draft.Files = append(draft.Files, f)
		}
	}
	slices.Sort(draft.LeftOut)
	return draft
}

// IsLocal reports whether f would be a secret or litter in this version's folder,
// by its name or by the version's .gitignore files.
func (b *Bundle) IsLocal(f File) bool {
	class := classify(f.Path, f.Executable, b.ignoreRules().ignores(f.Path, false))
	return class == local || class == litter
}

// LeavesOut reports whether a file or folder stays out of the bundle's drafts
// wherever they are read, by its name or by the bundle's .gitignore files.
func (b *Bundle) LeavesOut(path string, isDir bool) bool {
	return localPart(path) != "" || b.ignoreRules().leavesOut(path, isDir)
}

// File returns the file at path. A nil bundle has none.
func (b *Bundle) File(path string) (File, bool) {
	if b == nil {
		return File{}, false
	}
	i, found := slices.BinarySearchFunc(b.Files, path, func(f File, path string) int { return strings.Compare(f.Path, path) })
	if !found {
		return File{}, false
	}
	return b.Files[i], true
}

// SkillFile returns the bundle's SKILL.md, in whatever case it is named.
func (b *Bundle) SkillFile() (File, bool) {
	i := slices.IndexFunc(b.Files, func(f File) bool { return IsSkillFile(f.Path) })
	if i < 0 {
		return File{}, false
	}
	return b.Files[i], true
}

// Manifest parses the bundle's SKILL.md.
func (b *Bundle) Manifest() (Manifest, error) {
	h, err := b.header()
	if err != nil {
		return Manifest{}, err
	}
	return h.Manifest, nil
}

// Submittable is Manifest plus the rule that holds only at submission: the
// name must be one that [FoldName] accepts.
func (b *Bundle) Submittable() (Manifest, error) {
	h, err := b.header()
	if err != nil {
		return Manifest{}, err
	}
	if _, err := FoldName(h.rawName); err != nil {
		f, _ := b.SkillFile()
		return Manifest{}, &Error{Path: f.Path, Line: h.lines[keyName], Message: err.Error()}
	}
	return h.Manifest, nil
}

func (b *Bundle) header() (*header, error) {
	f, ok := b.SkillFile()
	if !ok {
		return nil, fileErrorf("", "no %s at the top of the skill's folder; add one", FileName)
	}
	h, err := parseHeader(f.Data)
	if e, ok := errors.AsType[*Error](err); ok {
		e.Path = f.Path
	}
	return h, err
}

// Digest names the bundle's exact content, as "sha256:" and 64 hex digits. It
// is the SHA-256 of, for each file in the byte order of their paths,
//
//	mode SP size SP path LF data
//
// where mode is 755 for an executable file and 644 for any other, and size is
// the length of data in decimal. No path holds a line feed.
func (b *Bundle) Digest() string {
	sum := sha256.New()
	for _, f := range b.Files {
		f.writeDigestLine(sum, int64(len(f.Data)))
		sum.Write(f.Data)
	}
	return formatDigest(sum)
}

func (f File) writeDigestLine(sum hash.Hash, size int64) {
	fmt.Fprintf(sum, "%o %d %s\n", f.mode(), size, f.Path)
}

func formatDigest(sum hash.Hash) string { return "sha256:" + hex.EncodeToString(sum.Sum(nil)) }

func (f File) mode() uint32 {
	if f.Executable {
		return 0o755
	}
	return 0o644
}
