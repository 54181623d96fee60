// Package term writes to a person's terminal: text made harmless, colour and
// progress.
package term

import "github.com/skillbus/skillbus/pkg/skill"

// Line returns untrusted text as one line that is safe to print.
func Line(s string) string { return skill.EscapeLine(s) }

// Block is Line for text that keeps its line breaks and tabs.
func Block(s string) string { return skill.EscapeBlock(s) }
