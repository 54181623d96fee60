// Package render prints skills, events and scan reports on the terminal.
package render

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/agent/connect"
	"github.com/skillbus/skillbus/services/skillbus/term"
)

// Executable is how to run this program again, for commands to paste.
func Executable() string {
	if strings.Contains(os.Args[0], "go-build") {
		return "go run ./services/skillbus"
	}
	return cmp.Or(connect.Quote(os.Args[0]), "skillbus")
}

// Waiting says why a command that outlasts the server cannot reach it.
func Waiting(err error) { fmt.Fprintln(os.Stderr, term.Warn("waiting:"), term.Line(err.Error())) }

func Receipt(r api.Receipt, asJSON bool) {
	if asJSON {
		_ = term.PrintJSON([]api.Receipt{r})
	} else {
		fmt.Println(term.Bold(r.Name), StatusLabel(r.Status), api.ShortDigest(r.Digest), Remarks(r.Summary))
	}
}

func Refusal(path string, err error) {
	message := err.Error()
	if !strings.HasPrefix(message, path) {
		message = path + ": " + message
	}
	fmt.Fprintln(os.Stderr, term.Bad("refused:"), term.Line(message))
}

func LeftOut(r api.Receipt) {
	if len(r.LeftOut) > 0 {
		fmt.Fprintf(os.Stderr, "%s: left out as local: %s\n", r.Name, term.Line(strings.Join(r.LeftOut, ", ")))
	}
}

func Faults(to io.Writer, faults []api.Fault) {
	for _, f := range faults {
		fmt.Fprintf(to, "%s: %s\n  %s\n", term.Line(cmp.Or(f.Skill, "log")), term.Line(f.Problem), term.Line(f.Remedy))
	}
}
