package skill

import (
	"io/fs"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// FileName is the file that makes a folder a skill.
const FileName = "SKILL.md"

// IsSkillFile reports whether name is SKILL.md, in any case.
func IsSkillFile(name string) bool { return isOneOf(name, FileName) }

// IsSkillEntry is IsSkillFile for an entry of a folder.
func IsSkillEntry(e fs.DirEntry) bool { return IsSkillFile(e.Name()) }

func isOneOf(name string, names ...string) bool {
	// Equal lengths keep out the letters that Unicode folds onto ASCII ones.
	return slices.ContainsFunc(names, func(n string) bool { return len(n) == len(name) && strings.EqualFold(n, name) })
}

// localPart returns path up to its first local name, or "" if it has none.
func localPart(path string) string {
	end := 0
	for name := range strings.SplitSeq(path, "/") {
		end += len(name) + 1
		if IsLocal(name) {
			return path[:end-1]
		}
	}
	return ""
}

// checkPath refuses a path that could leave the skill's folder, or that some
// file system would not take.
func checkPath(path string) error {
	switch {
	case len(path) > MaxPathLength:
		return fileErrorf("", "the path %s is over the limit of %d bytes; shorten it", quote(path), MaxPathLength)
	case !utf8.ValidString(path) || strings.ContainsFunc(path, unicode.IsControl):
		return fileErrorf("", "the path %s has control characters or is not UTF-8; rename the file", quote(path))
	case strings.Contains(path, `\`):
		return fileErrorf(path, "the path has a backslash; use / between folders")
	case !fs.ValidPath(path) || path == "." || strings.HasPrefix(path[1:], ":/"):
		return fileErrorf("", "the path %s is not inside the skill's folder; use a relative one without . or .., such as scripts/run.sh", quote(path))
	case strings.Count(path, "/") >= MaxDepth:
		return fileErrorf(path, "the path is nested over the limit of %d deep; move the file up", MaxDepth)
	}
	for name := range strings.SplitSeq(path, "/") {
		if len(name) > maxFileNameLength {
			return fileErrorf(path, "a name in the path is over the limit of %d bytes; shorten it", maxFileNameLength)
		}
	}
	return nil
}

// pathSet holds a skill's paths as a file system that ignores case and Unicode
// normalisation sees them. There, one file of a clashing pair would replace the
// other after both were reviewed.
type pathSet map[string]pathEntry

type pathEntry struct {
	path   string
	folder bool
}

// add adds a file and the folders above it, or says what it clashes with.
func (s pathSet) add(file string) error {
	for p := (pathEntry{path: file}); ; {
		key := strings.ToLower(p.path)
		if strings.ContainsFunc(p.path, notASCII) {
			key = norm.NFD.String(cases.Fold().String(norm.NFD.String(p.path)))
		}
		switch other, taken := s[key]; {
		case !taken:
			s[key] = p
		case other.path != p.path:
			return fileErrorf(p.path, "the name differs from %s only by case or accent encoding, so they clash on macOS and Windows; rename one", quote(other.path))
		case other.folder != p.folder:
			return fileErrorf(p.path, "the path is both a file and a folder; rename one")
		case !p.folder:
			return fileErrorf(p.path, "the file is given twice; keep one")
		default:
			return nil
		}
		slash := strings.LastIndexByte(p.path, '/')
		if slash < 0 {
			return nil
		}
		p = pathEntry{p.path[:slash], true}
	}
}
