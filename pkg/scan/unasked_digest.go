package scan

import (
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/skillbus/skillbus/pkg/skill"
)

// unaskedParts is what a skill has an agent run without being asked.
type unaskedParts struct {
	digests []string
	// runsScripts says that one of them is not known to be tame.
	runsScripts bool
	// pages holds the Markdown files that those name, which a shell runs like any other.
	pages map[string]bool
}

var pageName = lazy(`[\w.-]+\.md\b`)

// addUnasked is add for a hook, broad tools, a load command or a part of a plugin.
func (in *inspection) addUnasked(o observation) {
	u := &in.autoruns
	text := o.text
	if o.rule == "broad-tools" {
		// Where a comma matters, the file's settings or frontmatter differ too.
		text = strings.ReplaceAll(text, ",", "")
	}
	u.digests = append(u.digests, digestOf(o.file, []byte(text)))
	if o.doubt == sure && o.rule != "broad-tools" {
		if !u.runsScripts {
			u.runsScripts, u.pages = true, map[string]bool{}
		}
		for _, name := range pageName().FindAllString(foldPath(o.text), -1) {
			u.pages[name] = true
		}
	}
	in.add(o)
}

func digestOf(file string, data []byte) string {
	return fmt.Sprintf("%q %x", file, sha256.Sum256(data))
}

// digest is Report.Unasked. The findings alone would not do: a narrow allowed-tools
// has none, and a hook's stays the same when its script changes.
func (u unaskedParts) digest(b *skill.Bundle) string {
	parts := slices.Clone(u.digests)
	isPlugin := slices.ContainsFunc(b.Files, func(f skill.File) bool { return foldPath(f.Path) == skill.PluginManifest })
	for _, f := range b.Files {
		switch name := foldPath(f.Path); {
		case u.pages[path.Base(name)]:
			parts = append(parts, digestOf(f.Path, f.Data))
		case skill.IsSkillFile(f.Path): // Its settings are among the digests.
		case path.Ext(name) != ".md" || f.Executable:
			if u.runsScripts {
				parts = append(parts, digestOf(f.Path, f.Data))
			}
		case isPlugin || strings.Contains("/"+name, "/.claude/"):
			if front, _, _, ok := skill.Split(contentOf(f.Path, f.Data).Text); ok {
				parts = append(parts, digestOf(f.Path, []byte(front)))
			}
		}
	}
	if len(parts) == 0 {
		return ""
	}
	slices.Sort(parts)
	return fmt.Sprintf("sha256:%x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))
}
