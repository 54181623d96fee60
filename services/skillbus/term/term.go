// Package term writes to a person's terminal: text made harmless, colour and
// progress.
package term

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/fatih/color"
	xterm "golang.org/x/term"

	"github.com/skillbus/skillbus/pkg/skill"
)

// Line returns untrusted text as one line that is safe to print.
func Line(s string) string { return skill.EscapeLine(s) }

// Block is Line for text that keeps its line breaks and tabs.
func Block(s string) string { return skill.EscapeBlock(s) }

// Quote is Line for what a person wrote, and goes at the end of a line. Each
// further line is set off by a bar, so that none can pose as skillbus's own.
func Quote(s string) string { return joinLines(s, "\n    | ") }

// Fold is Quote for a list that has one line for each entry.
func Fold(s string) string { return joinLines(s, " | ") }

func joinLines(s, separator string) string {
	lines := skill.Lines(s)
	for i, line := range lines {
		lines[i] = Line(line)
	}
	return strings.Join(lines, separator)
}

// Bold marks a name or a heading. Like the other styles, it returns s as it is
// when standard output is no terminal or NO_COLOR is set.
func Bold(s string) string { return color.New(color.Bold).Sprint(s) }

// Dim marks a detail.
func Dim(s string) string { return color.New(color.Faint).Sprint(s) }

// Good marks what went well.
func Good(s string) string { return color.New(color.FgGreen).Sprint(s) }

// Warn marks what needs a look.
func Warn(s string) string { return color.New(color.FgYellow).Sprint(s) }

// Bad marks what was refused or flagged.
func Bad(s string) string { return color.New(color.FgRed).Sprint(s) }

// Command marks text to paste.
func Command(s string) string { return color.New(color.FgCyan).Sprint(s) }

// PrintJSON writes a command's result for scripts.
func PrintJSON[T any](result T) error {
	out := json.NewEncoder(os.Stdout)
	out.SetIndent("", "  ")
	out.SetEscapeHTML(false)
	return out.Encode(result)
}

// Count reads "1 skill" or "3 skills".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Log prints a line after the time of day.
func Log(line string) { fmt.Println(Dim(time.Now().Format(time.TimeOnly)), line) }

// IsTerminal reports whether f is a terminal.
func IsTerminal(f *os.File) bool { return xterm.IsTerminal(int(f.Fd())) }
