package mcptools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/skillbus/skillbus/pkg/skill"
)

const (
	// maxExcerpt keeps an answer under the size at which agents cut it off.
	maxExcerpt   = 48 << 10
	maxFileNames = 200
)

type readInput struct {
	nameInput
	File   string `json:"file,omitempty" jsonschema:"the default is SKILL.md"`
	Offset int    `json:"offset,omitempty" jsonschema:"the next_offset of the answer before, for a long file"`
	Draft  bool   `json:"draft,omitempty" jsonschema:"read your own newest draft in place of the approved version"`
}

type excerpt struct {
	Name       string   `json:"name"`
	Digest     string   `json:"digest"`
	Approved   bool     `json:"approved" jsonschema:"false for a draft, which you may revise but not follow"`
	File       string   `json:"file"`
	Content    string   `json:"content"`
	NextOffset int      `json:"next_offset,omitempty" jsonschema:"where the rest of the file starts, if there is more"`
	Files      []string `json:"files" jsonschema:"the skill's files, up to 200"`
}

func readSkill(ctx context.Context, g Gate, in readInput) (excerpt, error) {
	detail, own, err := describe(ctx, g, in.Name, "")
	if err == nil && in.Draft && detail.RejectedUpdate != nil {
		detail, own, err = describe(ctx, g, in.Name, detail.RejectedUpdate.Digest)
	}
	if err != nil {
		return excerpt{}, err
	}
	active, isActive := detail.Active()
	isActive = isActive && detail.Damage == ""
	digest := active.Digest
	switch {
	case in.Draft && !own:
		return excerpt{}, errors.New("only the agent that wrote a draft may read it here; leave draft out to read the approved version")
	case in.Draft:
		digest = detail.Version.Digest
	case !isActive:
		return excerpt{}, fmt.Errorf("%s has no approved version in use; "+
			"call skill_status, or set draft to revise a draft of your own", detail.Name)
	}
	bundle, err := g.Download(ctx, detail.Name, digest)
	if err != nil {
		return excerpt{}, err
	}
	answer := excerpt{Name: detail.Name, Digest: digest, Approved: isActive && digest == active.Digest}
	return answer, answer.fill(bundle, cmp.Or(in.File, skill.FileName), in.Offset)
}

func (e *excerpt) fill(bundle *skill.Bundle, path string, offset int) error {
	for _, f := range bundle.Files[:min(len(bundle.Files), maxFileNames)] {
		e.Files = append(e.Files, f.Path)
	}
	i := slices.IndexFunc(bundle.Files, func(f skill.File) bool {
		return f.Path == path || skill.IsSkillFile(path) && skill.IsSkillFile(f.Path)
	})
	if i < 0 {
		return fmt.Errorf("%s has no file %.200q; it has %s", e.Name, path, strings.Join(first(e.Files), ", "))
	}
	content := bundle.Files[i].Content()
	text := content.Text
	if content.Binary {
		return fmt.Errorf("%s is not text; find it in the skill's installed folder", path)
	}
	if offset < 0 || offset > len(text) {
		return fmt.Errorf("%s has %d bytes, so offset cannot be %d; start at 0", path, len(text), offset)
	}
	e.File, e.Content = bundle.Files[i].Path, truncate(text[offset:], maxExcerpt)
	if end := offset + len(e.Content); end < len(text) {
		e.NextOffset = end
	}
	return nil
}

// truncate returns at most size bytes of text, and no part of a character.
func truncate(text string, size int) string {
	if len(text) <= size {
		return text
	}
	for size > 0 && !utf8.RuneStart(text[size]) {
		size--
	}
	return text[:size]
}
