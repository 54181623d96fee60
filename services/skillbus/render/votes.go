package render

import (
	"fmt"
	"os"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/review"
	"github.com/skillbus/skillbus/services/skillbus/term"
)

// Votes prints the approvals of d's version that wait for a second person.
func Votes(d api.Detail) {
	votes := d.VersionVotes()
	if len(votes) > 0 {
		fmt.Println(term.Bold("Waiting for a second person"))
	}
	for _, vote := range votes {
		line := vote.By + " approved the default grant"
		if edits := review.GrantDifference(d.Grant, vote.Grant); edits != "" {
			line = vote.By + " approved a grant that " + edits
		}
		line = term.Line(line)
		if vote.Note != "" {
			line += "; note: " + term.Quote(vote.Note)
		}
		fmt.Println(" ", line)
	}
}

// AwaitsSecond says that a decision has put nothing in force yet.
func AwaitsSecond(o api.Outcome) {
	fmt.Fprintln(os.Stderr, "Nothing changes until a second person approves the same version, scan and grant.")
	if o.TooFewApprovers {
		fmt.Fprintln(os.Stderr, term.Warn(review.TooFewApprovers))
	}
}
