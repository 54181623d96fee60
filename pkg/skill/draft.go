package skill

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Draft is a skill given as fields, as an agent sends it.
type Draft struct {
	Name        string     `json:"name"`
	Description string     `json:"description"`
	Content     string     `json:"content"` // the Markdown instructions
	Ceiling     Level      `json:"classification_ceiling"`
	Tools       []string   `json:"requires_tools,omitempty"`
	Domains     []string   `json:"network_domains,omitempty"`
	Triggers    []Trigger  `json:"triggers,omitempty"`
	Files       DraftFiles `json:"files,omitempty"`
}

// DraftFile is a text file beside a draft's SKILL.md.
type DraftFile struct {
	Path       string `json:"path"`
	Content    string `json:"content"`
	Executable bool   `json:"executable,omitempty"`
}

// DraftFiles decodes from a JSON list of files, or from {"path": "text"}.
type DraftFiles []DraftFile

// UnmarshalJSON reads either form.
func (files *DraftFiles) UnmarshalJSON(data []byte) error {
	var byPath map[string]string
	if json.Unmarshal(data, &byPath) == nil {
		*files = nil
		for _, path := range slices.Sorted(maps.Keys(byPath)) {
			*files = append(*files, DraftFile{Path: path, Content: byPath[path]})
		}
		return nil
	}
	if json.Unmarshal(data, (*[]DraftFile)(files)) != nil {
		return errors.New(`files must be {"path": "text"} or [{"path": …, "content": …, "executable": …}]`)
	}
	return nil
}

// Bundle builds the draft's folder, which is [Bundle.Submittable].
//
// Content that has frontmatter of its own is taken as the whole SKILL.md if it
// declares just what the draft's fields do, and is refused otherwise. So
// neither can override the other unseen.
func (d Draft) Bundle() (*Bundle, error) {
	if strings.TrimSpace(d.Content) == "" {
		return nil, fileErrorf("", "content is empty; give the skill's instructions as Markdown")
	}
	name, err := FoldName(d.Name)
	if err != nil {
		return nil, &Error{Message: err.Error()}
	}
	head := d.frontmatter(name)
	declared, err := Parse([]byte(head))
	if e, ok := errors.AsType[*Error](err); ok {
		return nil, &Error{Message: e.Message} // the author never saw the file's lines
	}
	text := head + "\n" + strings.TrimSuffix(d.Content, "\n") + "\n"
	if hasFrontmatter(d.Content) {
		own, err := Parse([]byte(d.Content))
		if e, ok := errors.AsType[*Error](err); ok {
			return nil, fileErrorf("", "content has frontmatter of its own, where %s; or send the instructions alone", e.Message)
		}
		if key := firstDifference(declared, own); key != "" {
			return nil, fileErrorf("", "content has frontmatter of its own, whose %s differs from the draft's; make them agree, or send the instructions alone", key)
		}
		text = d.Content
	}
	files := []File{{Path: FileName, Data: []byte(text)}}
	for _, f := range d.Files {
		if IsSkillFile(f.Path) {
			return nil, fileErrorf(f.Path, "this file is built from the draft's fields; take it out of files and send its instructions as content")
		}
		files = append(files, File{f.Path, []byte(f.Content), f.Executable})
	}
	b, err := NewBundle(files)
	if err != nil {
		return nil, err
	}
	if _, err := b.Submittable(); err != nil {
		return nil, err
	}
	return b.WithoutLocalFiles(), nil
}

// frontmatter quotes every value onto one line, so none can start a field.
// Go's escapes are all YAML's too. Empty lists are written out, because
// Triggerfish reads an absent one as "anything".
func (d Draft) frontmatter(name string) string {
	quoted := func(s string) string {
		// Some loaders end the frontmatter at the first --- anywhere.
		return strings.ReplaceAll(strconv.Quote(s), "---", `--\x2d`)
	}
	list := func(values []string) string {
		items := make([]string, len(values))
		for i, v := range values {
			items[i] = quoted(v)
		}
		return "[" + strings.Join(items, ", ") + "]"
	}
	lines := []string{
		"---",
		keyName + ": " + quoted(name),
		keyDescription + ": " + quoted(strings.TrimSpace(d.Description)),
		keyCeiling + ": " + d.Ceiling.String(),
		keyTools + ": " + list(d.Tools),
		keyDomains + ": " + list(d.Domains),
	}
	if len(d.Triggers) > 0 {
		lines = append(lines, keyTriggers+":")
	}
	for _, t := range d.Triggers {
		lines = append(lines, "  - cron: "+quoted(t.Cron))
		if t.Timezone != "" {
			lines = append(lines, "    timezone: "+quoted(t.Timezone))
		}
	}
	return strings.Join(lines, "\n") + "\n---\n"
}

// hasFrontmatter tells fields between fences from prose between two rules.
func hasFrontmatter(content string) bool {
	front, _, _, _ := Split(content)
	return slices.ContainsFunc(splitLines(front), func(line string) bool {
		key, _, found := strings.Cut(strings.TrimSpace(line), ":")
		return found && key != "" && !strings.Contains(key, " ")
	})
}

func firstDifference(a, b Manifest) string {
	differs := func(key string, same bool) string {
		if same {
			return ""
		}
		return key
	}
	return cmp.Or(
		differs(keyName, a.Name == b.Name),
		differs(keyDescription, slices.Equal(strings.Fields(a.Description), strings.Fields(b.Description))),
		differs(keyCeiling, a.Ceiling == b.Ceiling),
		differs(keyTools, sameSet(a.Tools, b.Tools)),
		differs(keyDomains, sameSet(a.Domains, b.Domains)),
		differs(keyTriggers, slices.Equal(a.Triggers, b.Triggers)),
	)
}
