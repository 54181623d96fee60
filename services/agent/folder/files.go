package folder

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/agent/atomicfile"
	"github.com/skillbus/skillbus/services/agent/fspath"
)

// isFolder is false for a link to a folder.
func isFolder(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}

func isLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}

// isSkill reports whether dir has a SKILL.md of its own.
func isSkill(dir string) bool {
	entries, _ := os.ReadDir(dir) // what cannot be read is not loaded either
	return slices.ContainsFunc(entries, skill.IsSkillEntry)
}

func sameFile(a, b string) bool {
	infoA, errA := os.Lstat(a)
	infoB, errB := os.Lstat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

func firstPart(path string) string {
	first, _, _ := strings.Cut(path, string(filepath.Separator))
	return first
}

// unusedPath returns path, with a number added if it is taken.
func unusedPath(path string) string {
	free := path
	for n := 2; fspath.Exists(free); n++ {
		free = fmt.Sprintf("%s-%d", path, n)
	}
	return free
}

// makeFolder makes sure that path is a folder, and no link to one.
func makeFolder(path string) error {
	if err := os.Mkdir(path, 0o755); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	if !isFolder(path) {
		return fmt.Errorf("%s is a file or a link, but skillbus needs a folder there; move it away", path)
	}
	return nil
}

// makeParents makes the folders between root and file, and follows no link.
func makeParents(root, file string) error {
	parent := filepath.Dir(file)
	if parent == "." {
		return nil
	}
	if err := makeParents(root, parent); err != nil {
		return err
	}
	return makeFolder(filepath.Join(root, parent))
}

// clearIfEmpty removes path if it is an empty folder, and reports whether nothing is
// there now. Unlike os.Remove, it never deletes a file or a link.
func clearIfEmpty(path string) bool {
	if isFolder(path) {
		return os.Remove(path) == nil
	}
	return !fspath.Exists(path)
}

// removeEmptyParents removes the folders between root and file that are empty.
func removeEmptyParents(root, file string) {
	for dir := filepath.Dir(file); dir != "."; dir = filepath.Dir(dir) {
		if !clearIfEmpty(filepath.Join(root, dir)) {
			return
		}
	}
}

// move renames from, and keeps a relative link leading to the same place.
func move(from, to string) error {
	target, err := os.Readlink(from)
	if err != nil || filepath.IsAbs(target) {
		return os.Rename(from, to)
	}
	if err := os.Symlink(filepath.Join(filepath.Dir(from), target), to); err != nil {
		return err
	}
	return os.Remove(from)
}

// addFiles gives dir each of the files under from that it lacks. transfer moves
// or links one.
func addFiles(dir, from string, files []string, transfer func(from, to string) error) error {
	var errs []error
	for _, file := range files {
		if to := filepath.Join(dir, file); !fspath.Exists(to) {
			err := makeParents(dir, file)
			if err == nil {
				err = transfer(filepath.Join(from, file), to)
			}
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}

func isEqual(a, b skill.File) bool {
	return a.Executable == b.Executable && bytes.Equal(a.Data, b.Data)
}

func modeOf(f skill.File) fs.FileMode {
	if f.Executable {
		return 0o755
	}
	return 0o644
}

func ignoreMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

type stateFile interface{ record | gate | copyState }

func readJSON[T stateFile](path string) (value T, err error) {
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &value)
	}
	return value, err
}

// writeJSON replaces path atomically, unless it already holds value.
func writeJSON[T stateFile](path string, value T) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	if old, _ := os.ReadFile(path); bytes.Equal(old, data) {
		return nil
	}
	return atomicfile.Write(path, data, 0o644)
}

func hashOf(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:16])
}

// readFile follows links, and finds only a regular file.
func readFile(dir, file string) (f skill.File, found bool) {
	path := filepath.Join(dir, file)
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return f, false
	}
	data, err := os.ReadFile(path)
	return skill.File{Path: file, Data: data, Executable: info.Mode()&0o100 != 0}, err == nil
}
