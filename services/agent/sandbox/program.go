package sandbox

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/skillbus/skillbus/services/agent/fspath"
)

// findProgram returns the file that a name or a path stands for, with no links.
func findProgram(name string) (string, error) {
	path, err := exec.LookPath(name)
	if err != nil {
		return "", err
	}
	if path, err = filepath.Abs(path); err != nil {
		return "", fmt.Errorf("finding %s: %w", name, err)
	}
	return filepath.EvalSymlinks(path)
}

// programFiles lists what a program needs to start: itself, the npm packages
// that it is part of, and a script's interpreter.
func programFiles(name string) []string {
	var files []string
	for _, name := range []string{name, interpreter(name)} {
		found, err := exec.LookPath(name)
		if err != nil {
			continue
		}
		found, _ = filepath.Abs(found)
		files = append(files, found)
		if above, _, isPackage := strings.Cut(fspath.Resolve(found), "/node_modules/"); isPackage {
			files = append(files, above+"/node_modules")
		}
	}
	return files
}

// interpreter returns the program in a script's #! line, or "".
func interpreter(name string) string {
	path, _ := exec.LookPath(name)
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	line, _ := bufio.NewReaderSize(file, 256).ReadSlice('\n')
	words, isScript := strings.CutPrefix(string(line), "#!")
	for word := range strings.FieldsSeq(words) {
		if isScript && filepath.Base(word) != "env" && !strings.HasPrefix(word, "-") {
			return word
		}
	}
	return ""
}
