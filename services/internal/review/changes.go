// Package review works out what an owner should see of a version, so that the
// pages and the terminal show the same.
package review

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
)

// maxLines bounds the two sides of a comparison, which takes some 150 bytes of
// memory for each line, however short.
const maxLines = 1_000_000

// Change is one file that differs between two versions. A side that lacks it
// has the zero File.
type Change struct {
	Path          string
	Before, After skill.File
}

// Changes lists the files that differ, SKILL.md first. It compares no lines.
func Changes(before, after *skill.Bundle) []Change {
	pairs := map[string]Change{}
	for _, file := range before.Files {
		pairs[file.Path] = Change{Path: file.Path, Before: file}
	}
	for _, file := range after.Files {
		old := pairs[file.Path].Before
		if old.Path != "" && old.Executable == file.Executable && bytes.Equal(old.Data, file.Data) {
			delete(pairs, file.Path)
		} else {
			pairs[file.Path] = Change{file.Path, old, file}
		}
	}
	return slices.SortedFunc(maps.Values(pairs), func(a, b Change) int { return ReadingOrder(a.Path, b.Path) })
}

// ReadingOrder sorts paths by name, with SKILL.md first.
func ReadingOrder(a, b string) int {
	switch first := skill.IsSkillFile(a); {
	case first == skill.IsSkillFile(b):
		return strings.Compare(a, b)
	case first:
		return -1
	default:
		return 1
	}
}

// Kind is "added", "removed" or "changed".
func (c Change) Kind() string {
	switch {
	case c.Before.Path == "":
		return "added"
	case c.After.Path == "":
		return "removed"
	default:
		return "changed"
	}
}

func (c Change) sizes() string {
	switch c.Kind() {
	case "added":
		return fmt.Sprintf("%d bytes", len(c.After.Data))
	case "removed":
		return fmt.Sprintf("was %d bytes", len(c.Before.Data))
	default:
		return fmt.Sprintf("%d bytes, was %d", len(c.After.Data), len(c.Before.Data))
	}
}

// Describe compares the two sides line by line.
func (c Change) Describe() api.FileChange {
	change := api.FileChange{Path: c.Path, Change: c.Kind()}
	var notes []string
	if c.After.Executable && !c.Before.Executable {
		notes = append(notes, "now executable")
	} else if c.Before.Executable && !c.After.Executable && c.After.Path != "" {
		notes = append(notes, "no longer executable")
	}
	if !bytes.Equal(c.Before.Data, c.After.Data) {
		before, after := c.Before.Content(), c.After.Content()
		if before.Binary || after.Binary {
			notes = append(notes, "not text: "+c.sizes()+"; only the text inside is compared")
		} else if after.Ambiguity != "" {
			notes = append(notes, "ambiguous encoding: "+after.Ambiguity)
		} else if before.Text == after.Text {
			notes = append(notes, "only the encoding differs")
		}
		if lines := strings.Count(before.Text, "\n") + strings.Count(after.Text, "\n"); lines > maxLines {
			notes = append(notes, fmt.Sprintf("NOT SHOWN: %d lines are too many to compare; read the whole file on the skill's page", lines))
		} else {
			change.Unified = udiff.Unified("a/"+c.Path, "b/"+c.Path, before.Text, after.Text)
		}
	}
	change.Note = strings.Join(notes, "; ")
	return change
}
