package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/skillbus/term"
)

// errReported exits 1 without a further message, for a command that has
// already said what it refused, flagged or found invalid.
var errReported = errors.New("refused, flagged or invalid")

// invalidError is a fault in the user's input, as opposed to a failure to do
// the job.
type invalidError struct{ error }

// invalid makes err exit 1 rather than 2.
func invalid(err error) error { return invalidError{err} }

// report prints err and returns the exit status that it stands for.
func report(err error) int {
	if err == nil {
		return 0
	}
	if errors.Is(err, errReported) {
		return 1
	}
	fmt.Fprintln(os.Stderr, "skillbus:", term.Block(err.Error()))
	if errors.As(err, new(invalidError)) || api.IsRefused(err) {
		return 1
	}
	return 2
}
