package skill

import (
	"bytes"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// maxWarningsOfAKind keeps one habit, repeated in every file, from hiding the rest.
const maxWarningsOfAKind = 3

// InstallWarnings lists what would stop working once the skill is installed, alone
// and under its name. Each message has the remedy. dir is where the skill lies now,
// or "" if that is not known.
func InstallWarnings(b *Bundle, dir string) []Message {
	h, err := b.header()
	if err != nil {
		return nil
	}
	var folder string
	if dir != "" {
		dir, _ = filepath.Abs(dir) // it fails only without a working folder
		folder = filepath.Base(dir)
	}
	s := &lintTarget{header: h, bundle: b, dir: dir, folder: folder}
	if folder == h.Name {
		return s.contentWarnings()
	}
	return append(s.renameWarnings(), s.contentWarnings()...)
}

func (s *lintTarget) renameWarnings() []Message {
	var text string
	switch {
	case s.folder != "" && s.folder != s.Name:
		text = fmt.Sprintf("the folder is %s but the skill is %q, and is installed under that name; "+
			"rename one, and any path that names the folder", quote(s.folder), s.Name)
	case s.rawName != s.Name:
		text = fmt.Sprintf("name %s is read as %q, and the folder is installed under that name; write it that way",
			quote(s.rawName), s.Name)
	default:
		return nil
	}
	return []Message{{FileName, s.lines[keyName], text}}
}

func (s *lintTarget) contentWarnings() []Message {
	var pointers, nested, names []Message
	isPlugin := s.bundle.has(PluginManifest)
	for _, f := range s.bundle.Files {
		if len(f.Data) < 1024 && bytes.HasPrefix(f.Data, []byte("version https://git-lfs.github.com/spec/")) {
			pointers = append(pointers, Message{File: f.Path, Text: "this is a git LFS pointer, not the file; " +
				"run git lfs pull, and submit again"})
		}
		if isNestedSkill(f, isPlugin) {
			nested = append(nested, Message{File: f.Path,
				Text: fmt.Sprintf("this skill becomes a plain file of %q, and is not installed under its own name; "+
					"move it out, or remove the %s above it", s.Name, FileName)})
		}
		parts := strings.Split(f.Path, "/")
		if i := slices.IndexFunc(parts, windowsRefuses); i >= 0 {
			names = append(names, Message{File: f.Path,
				Text: fmt.Sprintf("Windows cannot hold the name %s, so the skill cannot be installed there; rename it", quote(parts[i]))})
		}
	}
	return slices.Concat(s.reservedNameWarnings(), s.dotEnvWarnings(), firstFew(s.referenceWarnings()), firstFew(pointers), firstFew(nested), firstFew(names))
}

func (s *lintTarget) reservedNameWarnings() []Message {
	switch line := s.lines[keyName]; {
	case s.Name == "synced" || s.Name == "anthropic-skills":
		return []Message{{FileName, line, fmt.Sprintf("Claude Code reserves the name %q, and will not load the skill; "+
			"choose another", s.Name)}}
	case windowsRefuses(s.Name):
		return []Message{{FileName, line, fmt.Sprintf("Windows cannot hold a folder named %q; choose another name", s.Name)}}
	}
	return nil
}

func (s *lintTarget) dotEnvWarnings() []Message {
	i := slices.IndexFunc(s.bundle.LeftOut, func(file string) bool { return path.Base(file) == ".env" })
	if i < 0 {
		return nil
	}
	return []Message{{File: s.bundle.LeftOut[i], Text: fmt.Sprintf("a scheduled run does not get this file; have the skill read its environment, "+
		"and for each variable run skillbus secret set NAME on the runner's machine, and skillbus grant %s --secret NAME", s.Name)}}
}

func firstFew(messages []Message) []Message {
	if more := len(messages) - maxWarningsOfAKind; more > 0 {
		messages = messages[:maxWarningsOfAKind]
		messages[len(messages)-1].Text += fmt.Sprintf(" (and %d more of this kind)", more)
	}
	return messages
}

func (b *Bundle) has(path string) bool {
	_, found := b.File(path)
	return found
}

// isNestedSkill passes over samples, and a plugin's skills, which Claude Code
// loads where they are.
func isNestedSkill(f File, inPlugin bool) bool {
	dir, name := path.Split(f.Path)
	if dir == "" || !IsSkillFile(name) || inPlugin && strings.HasPrefix(dir, "skills/") {
		return false
	}
	for part := range strings.SplitSeq(dir, "/") {
		if isOneOf(part, "assets", "evals", "example", "examples", "fixtures", "template", "templates", "test", "testdata", "tests") {
			return false
		}
	}
	_, err := parseHeader(f.Data)
	return err == nil
}

var windowsDevice = lazyRegexp(`(?i)^(con|prn|aux|nul|(com|lpt)[1-9¹²³]) *(\.|$)`)

func windowsRefuses(name string) bool {
	return strings.ContainsAny(name, `<>:"|?*`) || strings.TrimRight(name, ". ") != name || windowsDevice().MatchString(name)
}
