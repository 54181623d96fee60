package connect

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillbus/skillbus/pkg/git"
	"github.com/skillbus/skillbus/services/agent/atomicfile"
	"github.com/skillbus/skillbus/services/agent/fspath"
)

// isTracked reports whether git tracks a file, or the file that it links to. If git
// cannot say, the file counts as tracked.
func isTracked(path string) bool {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return false
	}
	if _, inCheckout := git.Find(path); !inCheckout {
		return false
	}
	listed, err := git.Run(filepath.Dir(path), "ls-files", "--", ":(literal)"+filepath.Base(path))
	return err != nil || listed != ""
}

// repositoryRoot is the main working tree of a project's repository, by which Claude
// Code knows its subfolders and linked worktrees too. It is "" outside a checkout.
func repositoryRoot(project string) string {
	checkout, ok := git.Find(fspath.Resolve(project))
	if !ok || project == "" {
		return ""
	}
	common, _ := git.CommonDir(checkout.Root) // git may be missing
	if filepath.Base(common) == ".git" {
		return filepath.Dir(common)
	}
	return checkout.Root
}

// sharesRepository reports whether another of Claude Code's connections is in the
// same repository, and so needs the same MCP entry.
func (s Setup) sharesRepository() bool {
	root := repositoryRoot(s.Project)
	all, _ := Connections(s.Data) // the plan has already read them
	return root != "" && slices.ContainsFunc(all, func(c Connection) bool {
		return c.Agent == Claude && !c.Tracked && c.Project != s.Project && repositoryRoot(c.Project) == root
	})
}

// excludeLine returns the checkout's own ignore file, which is never committed, and
// the line in it that names path.
func excludeLine(path string) (file, line string, inCheckout bool) {
	path = fspath.Resolve(path)
	checkout, ok := git.Find(filepath.Dir(path))
	if !ok {
		return "", "", false
	}
	literal := strings.NewReplacer("*", `\*`, "?", `\?`, "[", `\[`).Replace(checkout.Rel(path))
	return checkout.Excludes(), "/" + literal + "\n", true
}

// exclude keeps a file with this machine's paths out of the project's commits.
func (p *Plan) exclude(project, path string) {
	file, line, inCheckout := excludeLine(path)
	if !inCheckout || isTracked(path) {
		return
	}
	if _, err := git.Run(project, "check-ignore", "--quiet", fspath.Resolve(path)); err == nil {
		return
	}
	if !slices.Contains(p.Made, file) {
		p.Made = append(p.Made, file)
	}
	p.add(file, func() error {
		return editText(file, func(text string) string {
			if text != "" && !strings.HasSuffix(text, "\n") {
				text += "\n"
			}
			return text + line
		})
	}, "+ "+strings.TrimSpace(line))
}

func (p *Plan) undoExclude(path string) {
	// A file that outlasts the connection holds the user's own settings.
	if file, line, _ := excludeLine(path); slices.Contains(p.Made, file) {
		p.add(file, func() error {
			if fspath.Exists(path) {
				return nil
			}
			return editText(file, func(text string) string { return strings.Replace(text, line, "", 1) })
		}, "- "+strings.TrimSpace(line)+", unless that file stays")
	}
}

func editText(path string, edit func(string) string) error {
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return atomicfile.Update(path, []byte(edit(string(text))), 0o600)
}
