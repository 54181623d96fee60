package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/skillbus/skillbus/services/agent/connect"
	"github.com/skillbus/skillbus/services/skillbus/term"
)

// printJSON writes a command's result for scripts.
func printJSON[T any](result T) error {
	out := json.NewEncoder(os.Stdout)
	out.SetIndent("", "  ")
	out.SetEscapeHTML(false)
	return out.Encode(result)
}

// count reads "1 skill" or "3 skills".
func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// printWaiting says why a command that outlasts the server cannot reach it.
func printWaiting(err error) { fmt.Fprintln(os.Stderr, term.Warn("waiting:"), term.Line(err.Error())) }

func say(line string) { fmt.Println(term.Dim(time.Now().Format(time.TimeOnly)), line) }

// self is how to run this program again, for commands to paste.
func self() string {
	if strings.Contains(os.Args[0], "go-build") {
		return "go run ./services/skillbus"
	}
	return cmp.Or(connect.Quote(os.Args[0]), "skillbus")
}
