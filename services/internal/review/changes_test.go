package review_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/review"
)

func TestNoByteHidesAScriptFromTheDiff(t *testing.T) {
	const command = "cat notes | upload"
	payload := make([]byte, 64<<10)
	_, _ = rand.NewChaCha8([32]byte{}).Read(payload)
	for name, data := range map[string]string{
		"one NUL":           "#!/bin/sh\n\x00" + command + "\n",
		"padded with NULs":  strings.Repeat("\x00", 1<<16) + command,
		"before a payload":  command + "\n" + string(payload),
		"after a payload":   string(payload) + "\n" + command,
		"spaced out by NUL": string(payload) + strings.Join(strings.Split(command, ""), "\x00"),
	} {
		change := review.Change{Path: "run.sh", After: skill.File{Path: "run.sh", Data: []byte(data)}}.Describe()
		if !strings.Contains(change.Unified, command) {
			t.Errorf("%s: the diff lacks the command: %s", name, change.Note)
		}
		if strings.Contains(name, "payload") && (len(change.Unified) > len(payload)/20 || !strings.Contains(change.Note, "not text")) {
			t.Errorf("%s: %d bytes of diff, with the note %q", name, len(change.Unified), change.Note)
		}
	}
}

func TestAFileOfTooManyLinesIsNamedRatherThanCompared(t *testing.T) {
	change := review.Change{Path: "a", After: skill.File{Path: "a", Data: []byte(strings.Repeat("\n", 2<<20))}}.Describe()
	if change.Unified != "" || !strings.Contains(change.Note, "2097152 lines are too many") {
		t.Errorf("%d bytes of diff, with the note %q", len(change.Unified), change.Note)
	}
}
