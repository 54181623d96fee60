package skill

import (
	"bytes"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
)

// Bounds on the search, so that no skill can make its review slow.
const (
	maxReferenceLines  = 2000
	maxReferenceLength = 1000
)

var (
	relativePath = lazyRegexp(`(?:\.\./)+[\w@][\w@./-]*`)
	// skillDirPrefix and scriptDirPrefix match what stands for those folders before a "../".
	skillDirPrefix  = lazyRegexp(`(?i)(skill[_-]?(dir|root|path)\w*[}>"]*|basedir\})/$`)
	scriptDirPrefix = lazyRegexp(`(?i)(dirname.*|script_?dir\w*[}"]*|\$\{?(here|dir)[}"]*)/$|__dirname|__file__|import\.meta|psscriptroot`)
	pluginPath      = lazyRegexp(`\$\{?((?:[A-Z]+_)?PLUGIN_(?:ROOT|DATA)|extensionPath)\}?"?/[\w./-]*\w`)
	pluginVariable  = lazyRegexp(`(?:environ\[["']|process\.env\.|\$env:)(CLAUDE_PLUGIN_(?:ROOT|DATA))\b *(?:[^|? ]|$)`)
	pythonParents   = lazyRegexp(`__file__\)(?:\.resolve\(\)|\.absolute\(\))?((?:\.parent\b)*)(?:\.parents\[(\d)\])?`)
	installedPath   = lazyRegexp(`\.(?:claude|agents|codex)/skills/([\w.-]+)/([\w./-]*\w)`)
)

// referenceFinder looks for paths that lead out of a skill. A path in an example
// is usually about the user's project, so it counts only if it is shaped like a
// reference to a neighbour, or if that neighbour exists.
type referenceFinder struct {
	*lintTarget
	found      []Message
	seen       map[string]bool
	neighbours map[string]string // skills' names, by folder
	searched   int               // lines

	at       Message // the line being read
	isScript bool
	inFence  bool
}

func (s *lintTarget) referenceWarnings() []Message {
	r := &referenceFinder{lintTarget: s, seen: map[string]bool{}, neighbours: map[string]string{}}
	file, _ := s.bundle.SkillFile()
	r.search(file)
	for _, f := range s.bundle.Files {
		// A skill's own tests and README are for its author.
		name := strings.ToLower(path.Base(f.Path))
		forAuthor := strings.HasPrefix(f.Path, "tests/") || strings.HasPrefix(f.Path, "evals/") ||
			strings.HasPrefix(name, "test_") || name == "readme.md" || name == "changelog.md"
		if f.Path != file.Path && !forAuthor {
			r.search(f)
		}
	}
	return r.found
}

func (r *referenceFinder) search(f File) {
	ext := path.Ext(f.Path)
	r.isScript = bytes.HasPrefix(f.Data, []byte("#!")) || isOneOf(ext, ".sh", ".bash", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".ps1")
	if !r.isScript && !isOneOf(ext, ".md") {
		return
	}
	r.at, r.inFence = Message{File: f.Path}, false
	for line := range strings.Lines(string(f.Data)) {
		r.at.Line++
		line = strings.TrimSpace(line)
		if !r.isScript && (strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~")) {
			r.inFence = !r.inFence
		}
		isComment := r.isScript && (strings.HasPrefix(line, "#") || strings.HasPrefix(line, "//") || strings.HasPrefix(line, "*"))
		if isComment || !containsAny(line, "../", "PLUGIN_", "extensionPath", "__file__", "/skills/") {
			continue
		}
		if r.searched++; r.searched > maxReferenceLines {
			return
		}
		line = line[:min(len(line), maxReferenceLength)]
		r.findRelativePaths(line)
		r.findPluginRoot(line)
		r.findParents(line)
		r.findOldFolder(line)
	}
}

// warn reports each target once.
func (r *referenceFinder) warn(target, format string, args ...any) {
	if !r.seen[target] {
		r.seen[target] = true
		r.found = append(r.found, Message{r.at.File, r.at.Line, fmt.Sprintf(format, args...)})
	}
}

func (r *referenceFinder) findRelativePaths(line string) {
	for _, match := range relativePath().FindAllStringIndex(line, -1) {
		before, written := line[:match[0]], strings.TrimRight(line[match[0]:match[1]], ".")
		fromTop := skillDirPrefix().MatchString(before)
		anchored := fromTop || r.isScript && scriptDirPrefix().MatchString(before)
		if !anchored && (strings.HasSuffix(before, ".") || strings.HasSuffix(before, "/")) {
			continue // an ellipsis, or the middle of a path that starts elsewhere
		}
		target := path.Join(path.Dir(r.at.File), written)
		if fromTop {
			target = path.Clean(written)
		}
		if strings.HasPrefix(target, "../") && (anchored || r.looksLikeReference(before, written) || r.existsOutside(target)) {
			r.checkOutside(written, target)
		}
	}
}

func (r *referenceFinder) looksLikeReference(before, written string) bool {
	switch {
	case r.isScript:
		return before == "source " || before == ". "
	case r.inFence:
		return false
	case strings.HasSuffix(before, "]("):
		return strings.Count(before, "`")%2 == 0
	}
	return IsSkillFile(r.at.File) && isOneOf(path.Ext(written), ".md", ".sh", ".py", ".mjs", ".ps1")
}

// checkOutside passes over text in another skill, which is installed beside this one.
func (r *referenceFinder) checkOutside(written, target string) {
	folder, rest, _ := strings.Cut(strings.TrimPrefix(target, "../"), "/")
	neighbour := r.skillIn(folder, rest)
	switch {
	case folder == r.Name, neighbour == folder && (rest == "" || isOneOf(path.Ext(rest), ".md")):
	case neighbour != "" && neighbour != folder:
		r.warn(folder, "%s is in a skill that is installed as %q; change the path, or that skill's name", quote(written), neighbour)
	default:
		r.warn(target, "%s is outside the skill's folder, and is not installed with it; "+
			"copy it into the folder, and change the path", quote(written))
	}
}

// skillIn returns the name of the skill in a neighbouring folder, or "". Away from
// the disk, it goes by the file that is wanted there.
func (r *referenceFinder) skillIn(folder, file string) string {
	if folder == ".." || IsSkillFile(folder) {
		return ""
	}
	if r.dir == "" {
		if fold(folder) == folder && (file == "" || IsSkillFile(file)) {
			return folder
		}
		return ""
	}
	if _, known := r.neighbours[folder]; !known {
		manifest, _ := load(r.onDisk("../" + folder)) // it may be no skill
		r.neighbours[folder] = manifest.Name
	}
	return r.neighbours[folder]
}

func (r *referenceFinder) existsOutside(target string) bool {
	if r.dir == "" {
		return false
	}
	_, err := os.Stat(r.onDisk(target))
	return err == nil
}

// onDisk resolves a path as the system does, from the target of a linked folder.
func (r *referenceFinder) onDisk(target string) string {
	dir, err := disk{}.realPath(r.dir)
	if err != nil {
		dir = r.dir
	}
	return filepath.Join(dir, target)
}

// findPluginRoot passes over a skill that is a plugin itself, and the hooks in
// frontmatter, since Claude Code sets the variable for both.
func (r *referenceFinder) findPluginRoot(line string) {
	isMain := IsSkillFile(r.at.File)
	if r.bundle.has(PluginManifest) || isMain && r.at.Line < r.bodyLine || !isMain && !r.isScript {
		return
	}
	match := pluginPath().FindStringSubmatch(line)
	if r.isScript && !isOneOf(path.Ext(r.at.File), "", ".sh", ".bash") {
		match = pluginVariable().FindStringSubmatch(line)
	}
	if match != nil {
		r.warn(match[1], "%s is set only for a plugin, and this is installed as a plain skill; "+
			"keep the files in the skill's folder, and use a path relative to it or ${CLAUDE_SKILL_DIR}", match[1])
	}
}

// findParents follows Python's Path(__file__).parent.parent.
func (r *referenceFinder) findParents(line string) {
	match := pythonParents().FindStringSubmatch(line)
	if match == nil || !r.isScript {
		return
	}
	up := strings.Count(match[1], ".")
	if index, err := strconv.Atoi(match[2]); err == nil {
		up += index + 1
	}
	if up > strings.Count(r.at.File, "/")+1 {
		r.warn(r.at.File, "the script looks for files above the skill's folder, which are not installed with it; "+
			"copy them into the folder, and change the path")
	}
}

// findOldFolder finds the skill's own files, named through another folder.
func (r *referenceFinder) findOldFolder(line string) {
	for _, match := range installedPath().FindAllStringSubmatch(line, -1) {
		if folder, file := match[1], match[2]; folder != r.Name && !IsSkillFile(file) && r.bundle.has(file) {
			r.warn(folder, "the path names the folder %s, but the skill is installed as %q; change the path, or the skill's name",
				quote(folder), r.Name)
		}
	}
}
