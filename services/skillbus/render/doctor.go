package render

import (
	"bufio"
	"fmt"
	"os"

	"github.com/skillbus/skillbus/services/agent/doctor"
	"github.com/skillbus/skillbus/services/skillbus/term"
)

// Doctor prints the items by folder, and then the checks.
func Doctor(report doctor.Report) error {
	out := bufio.NewWriter(os.Stdout)
	var folder string
	var ungated, flagged int
	for _, item := range report.Items {
		if item.Folder != folder {
			folder = item.Folder
			fmt.Fprintln(out, term.Bold(term.Line(folder)), term.Dim(item.Agent))
		}
		style, verdict := term.Warn, term.Dim("unflagged")
		if item.State == doctor.Approved {
			style = term.Good
		}
		if !item.Gated {
			ungated++
		}
		if item.Flagged {
			flagged++
			worst := item.Findings[0]
			verdict = term.Bad("flagged") + term.Line(fmt.Sprintf(": %s:%d: %s", worst.File, worst.Line, worst.Message))
		}
		fmt.Fprintf(out, "  %s %-8s %-32s %s\n", style(fmt.Sprintf("%-10s", item.State)), item.Kind, term.Line(item.Name), verdict)
	}
	fmt.Fprintf(out, "%s: %d outside the gate, %d flagged\n\n", term.Count(len(report.Items), "item"), ungated, flagged)
	for _, c := range report.Checks {
		status, subject := term.Good("ok    "), c.Name
		if !c.OK {
			status = term.Bad("FAILED")
		}
		if c.Folder != "" {
			subject += " for " + c.Folder
		}
		fmt.Fprintf(out, "%s %s: %s\n", status, term.Line(subject), term.Line(c.Detail))
	}
	return out.Flush()
}
