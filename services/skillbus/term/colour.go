package term

import "github.com/fatih/color"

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
