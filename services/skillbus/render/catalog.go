package render

import (
	"bufio"
	"fmt"
	"os"
	"strings"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/skillbus/term"
)

// maxListedDescription is in characters.
const maxListedDescription = 100

// Listings prints one line for each skill of the catalogue.
func Listings(listings []api.Listing) error {
	nameWidth, installWidth := 0, 0
	for _, l := range listings {
		nameWidth, installWidth = max(nameWidth, len(l.Name)), max(installWidth, len(l.Install))
	}
	out := bufio.NewWriter(os.Stdout)
	for _, l := range listings {
		description := []rune(strings.Join(strings.Fields(l.Description), " "))
		if len(description) > maxListedDescription {
			description = append(description[:maxListedDescription-1], '…')
		}
		about := term.Line(string(description))
		if l.Digest == "" {
			about = term.Warn("has no approved version within the agent's ceiling")
		}
		fmt.Fprintf(out, "%-*s  %-*s  %s\n", nameWidth, term.Line(l.Name), installWidth, term.Line(string(l.Install)), about)
	}
	return out.Flush()
}
