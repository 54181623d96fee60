package scan

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/skillbus/skillbus/pkg/skill"
)

// localFiles looks at what is in dir but is never bundled. An agent that is
// given the folder itself could still use it, so it is no hiding place: plain
// files are scanned, and so is whatever SKILL.md names inside a folder.
func (in *inspection) localFiles(dir string, leftOut []string) {
	if len(leftOut) == 0 {
		return
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		in.unreadable(skill.FileName, err)
		return
	}
	defer root.Close()
	for _, local := range leftOut {
		local = strings.TrimSuffix(local, "/")
		names := append(in.namedWithin(local), local)
		if path.Base(local) == "__pycache__" {
			names = append(names, withoutSource(root.FS(), local)...)
		}
		for _, name := range names {
			switch info, err := root.Lstat(name); {
			case err != nil:
			case info.Mode().IsRegular() && info.Size() <= in.budget.Bytes:
				in.budget.Bytes -= info.Size()
				if data, err := root.ReadFile(name); err != nil {
					in.unreadable(name, err)
				} else {
					in.file(name, data, 0)
				}
			case name == local:
				in.add(observation{rule: "left-out", file: local, line: 1})
			}
		}
	}
}

func (in *inspection) namedWithin(folder string) []string {
	names := regexp.MustCompile(regexp.QuoteMeta(strings.ToValidUTF8(folder, ""))+`/[\w./@-]*\w`).FindAllString(in.instructions.text, 100)
	slices.Sort(names)
	return slices.Compact(names)
}

// withoutSource returns the bytecode in a __pycache__ that has no module beside it.
func withoutSource(root fs.FS, cache string) (names []string) {
	entries, _ := fs.ReadDir(root, cache) // the folder itself is reported either way
	for _, e := range entries {
		module, _, _ := strings.Cut(e.Name(), ".")
		if _, err := fs.Stat(root, path.Join(path.Dir(cache), module+".py")); err != nil {
			names = append(names, path.Join(cache, e.Name()))
		}
	}
	return names
}
