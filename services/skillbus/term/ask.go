package term

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	xterm "golang.org/x/term"
)

// Ask reads a line from the terminal on standard input. Ctrl-C gives io.EOF.
func Ask(ctx context.Context, prompt string) (string, error) {
	return ask(ctx, func(t *xterm.Terminal) (string, error) {
		t.SetPrompt(prompt)
		return t.ReadLine()
	})
}

// AskSecret is Ask without showing what is typed.
func AskSecret(ctx context.Context, prompt string) (string, error) {
	return ask(ctx, func(t *xterm.Terminal) (string, error) { return t.ReadPassword(prompt) })
}

// Confirm asks a question whose answer is no unless yes is typed.
func Confirm(ctx context.Context, question string) (bool, error) {
	answer, err := Ask(ctx, question+" [y/N] ")
	return strings.EqualFold(answer, "y") || strings.EqualFold(answer, "yes"), err
}

func ask(ctx context.Context, read func(*xterm.Terminal) (string, error)) (string, error) {
	fd := int(os.Stdin.Fd())
	cooked, err := xterm.MakeRaw(fd)
	if err != nil {
		return "", fmt.Errorf("asking on the terminal: %w", err)
	}
	defer func() { _ = xterm.Restore(fd, cooked) }()
	var line string
	done := make(chan error, 1)
	go func() {
		var err error
		line, err = read(xterm.NewTerminal(unbufferedStdin{}, ""))
		done <- err
	}()
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case err := <-done:
		if err != nil {
			return "", fmt.Errorf("no answer was given: %w", err)
		}
		return strings.TrimSpace(line), nil
	}
}

// unbufferedStdin reads a byte at a time, so that one question does not swallow what
// was typed ahead for the next.
type unbufferedStdin struct{}

func (unbufferedStdin) Read(p []byte) (int, error)  { return io.LimitReader(os.Stdin, 1).Read(p) }
func (unbufferedStdin) Write(p []byte) (int, error) { return os.Stderr.Write(p) }
