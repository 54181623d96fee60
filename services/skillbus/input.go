package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/skillbus/skillbus/services/skillbus/term"
)

// agreeTo asks, unless --yes has answered. Without a terminal, the answer is no.
func agreeTo(ctx context.Context, yes bool, question string) (bool, error) {
	if yes || !term.IsTerminal(os.Stdin) {
		return yes, nil
	}
	return term.Confirm(ctx, question)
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
