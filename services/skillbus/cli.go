package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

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

// fieldHints names the command that helps with each field of a refusal.
var fieldHints = map[string]string{
	"skill":         "; see skillbus list",
	"digest":        "; see skillbus show",
	"run":           "; see skillbus runs",
	"agent":         "; see skillbus token list",
	"source":        "; see skillbus source list",
	"token":         "; see skillbus token list",
	"catalog":       "; see skillbus catalog",
	"chooser":       " with --agent",
	"authorization": ", or run skillbus login",
}

// exitStatus prints err and returns the exit status that it stands for.
func exitStatus(err error) int {
	if err == nil {
		return 0
	}
	if errors.Is(err, errReported) {
		return 1
	}
	fmt.Fprintln(os.Stderr, "skillbus:", term.Block(err.Error()+fieldHints[api.RefusalOf(err).Field]))
	if errors.As(err, new(invalidError)) || api.IsRefused(err) {
		return 1
	}
	return 2
}

// confirmUnlessYes asks, unless --yes has answered. Without a terminal, the answer is no.
func confirmUnlessYes(ctx context.Context, yes bool, question string) (bool, error) {
	if yes || !term.IsTerminal(os.Stdin) {
		return yes, nil
	}
	return term.Confirm(ctx, question)
}

// mustConfirm is confirmUnlessYes where a no ends the command, with the message ifNot.
func mustConfirm(ctx context.Context, yes bool, question, ifNot string) error {
	agreed, err := confirmUnlessYes(ctx, yes, question)
	if err == nil && !agreed {
		return invalid(errors.New(ifNot))
	}
	return err
}

// pathsExist tells a mistyped argument, which exits 2, from an invalid skill.
func pathsExist(paths []string) error {
	for _, path := range paths {
		if _, err := os.Stat(path); errors.Is(err, os.ErrNotExist) {
			return fmt.Errorf("%s: no such file or folder; check the path", path)
		}
	}
	return nil
}

// withJSONFlag adds --json to cmd, and returns a function that prints a result
// as JSON if the flag is given, and with printText otherwise.
func withJSONFlag[T any](cmd *cobra.Command, printText func(T) error) func(T) error {
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	return func(result T) error {
		if *asJSON {
			return term.PrintJSON(result)
		}
		return printText(result)
	}
}

// failIf returns errReported if a result that has been printed is a failure.
func failIf(failed bool) error {
	if failed {
		return errReported
	}
	return nil
}
