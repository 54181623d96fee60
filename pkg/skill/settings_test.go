package skill_test

import (
	"slices"
	"testing"

	"github.com/skillbus/skillbus/pkg/skill"
)

func TestAllowedToolsAreComparedAsASet(t *testing.T) {
	settings := func(tools string) []string {
		_, settings, _ := skill.ParseWithSettings([]byte("---\nname: a\ndescription: B.\nallowed-tools: " + tools + "\n---\n"))
		return settings
	}
	want := settings("Read Bash(git add, git log:*)")
	for tools, isSame := range map[string]bool{
		"Read, Bash(git add, git log:*)":           true,
		`"Bash(git add, git log:*),Read"`:          true,
		"\n  - Read\n  - Bash(git add, git log:*)": true,
		"Read Bash(git add git log:*)":             false,
		"Read Bash(git add, git log:*) Write":      false,
		"Read Bash (git add, git log:*)":           false,
		"Read;Bash(git add, git log:*)":            false,
		`["Read", "Bash(git add", "git log:*)"]`:   false,
	} {
		if got := settings(tools); slices.Equal(got, want) != isSame {
			t.Errorf("%s gives %q, beside %q", tools, got, want)
		}
	}
}
