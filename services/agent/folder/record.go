package folder

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/agent/internal/atomicfile"
)

const recordFile = "record.json"

// record is what the installer believes that it wrote. Losing it costs nothing
// but tidiness: old copies are then moved aside rather than deleted.
type record struct {
	Skills map[string]version `json:"skills"`
	// Coming is saved before the folders change, so that a crash orphans none.
	Coming map[string]version `json:"coming,omitempty"`
}

type version struct {
	Digest string `json:"digest"`
	// Found marks a folder that already held the approved bytes. Someone else
	// wrote it, so it is never deleted.
	Found bool `json:"found,omitempty"`
	// Executable is listed only on a file system that keeps no such bit.
	Executable *[]string `json:"executable,omitempty"`
}

func (f folder) readRecord() record {
	r, err := readJSON[record](filepath.Join(f.home, recordFile))
	if err != nil {
		r = record{}
	}
	if r.Skills == nil {
		r.Skills = map[string]version{}
	}
	for _, versions := range []map[string]version{r.Skills, r.Coming} {
		maps.DeleteFunc(versions, func(name string, _ version) bool { return !isName(name) })
	}
	return r
}

// isName reports whether name is a skill's name, and so safe in a path.
func isName(name string) bool {
	folded, err := skill.FoldName(name)
	return err == nil && folded == name
}

// Intact reports whether the skill in dir has exactly the files that digest
// names, local files apart.
func Intact(dir, digest string) bool {
	bundle, err := skill.Read(dir)
	if err != nil {
		return false
	}
	if bundle.Digest() == digest {
		return true
	}
	dir = filepath.Clean(dir)
	f, err := findFolder(filepath.Dir(dir))
	return err == nil && f.readRecord().Skills[filepath.Base(dir)].digestOf(bundle) == digest
}

// digestOf digests a bundle that was read back from where v was written.
func (v version) digestOf(bundle *skill.Bundle) string {
	if v.Executable != nil {
		for i, file := range bundle.Files {
			bundle.Files[i].Executable = slices.Contains(*v.Executable, file.Path)
		}
	}
	return bundle.Digest()
}

// digestAt returns "" for a link, and for a folder that is no readable skill.
func (v version) digestAt(path string) string {
	if !isFolder(path) {
		return ""
	}
	bundle, err := skill.Read(path)
	if err != nil {
		return ""
	}
	return v.digestOf(bundle)
}

func (v version) isAt(path string) bool { return v.Digest != "" && v.digestAt(path) == v.Digest }

func readJSON[T record | gate](path string) (value T, err error) {
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &value)
	}
	return value, err
}

// writeJSON replaces path atomically, unless it already holds value.
func writeJSON[T record | gate](path string, value T) error {
	data, err := json.MarshalIndent(value, "", "  ")
	if old, _ := os.ReadFile(path); err != nil || bytes.Equal(old, data) {
		return err
	}
	return atomicfile.Write(path, data, 0o644)
}
