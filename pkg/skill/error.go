package skill

import (
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
)

// Error is a fault in a skill. Message gives the cause and the remedy.
type Error struct {
	Path    string `json:"path"`
	Line    int    `json:"line,omitempty"` // from 1; 0 if the fault has no line
	Message string `json:"message"`

	hasDir bool // Path already starts with the skill's folder
}

func (e *Error) Error() string {
	switch {
	case e.Path == "":
		return e.Message
	case e.Line == 0:
		return e.Path + ": " + e.Message
	}
	return fmt.Sprintf("%s:%d: %s", e.Path, e.Line, e.Message)
}

// In prefixes dir to the path of an [*Error] from a [Bundle]'s methods. Any
// other error, such as one from [Read], is returned as it is.
func In(dir string, err error) error {
	if e, ok := errors.AsType[*Error](err); ok && !e.hasDir {
		return &Error{Path: filepath.Join(dir, e.Path), Line: e.Line, Message: e.Message, hasDir: true}
	}
	return err
}

func fileErrorf(path, format string, args ...any) error {
	return &Error{Path: path, Message: fmt.Sprintf(format, args...)}
}

func lineErrorf(line int, format string, args ...any) error {
	return &Error{Path: FileName, Line: line, Message: fmt.Sprintf(format, args...)}
}

// quote shows a skill's own text in a message, cut to a readable length.
func quote(s string) string {
	if short := fmt.Sprintf("%.80s", s); short != s {
		s = short + "…"
	}
	return strconv.Quote(s)
}
