package render

import (
	"bufio"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/review"
	"github.com/skillbus/skillbus/services/skillbus/term"
)

// MachineName says whose folder a machine is, and where.
func MachineName(m api.Machine) string {
	if m.Host == "" {
		return term.Bold(m.Agent) + " on an unknown machine"
	}
	return term.Bold(m.Agent) + " on " + term.Line(m.Host) + " " + term.Dim(term.Line(m.Folder))
}

// Fleet prints each machine, and then how they stand together.
func Fleet(f api.Fleet) error {
	out := bufio.NewWriter(os.Stdout)
	for _, m := range f.Machines {
		state := term.Warn
		if m.State == api.MachineCurrent {
			state = term.Good
		}
		fmt.Fprintln(out, MachineName(m))
		fmt.Fprintf(out, "  %s, %sseen %s  %s\n", state(review.MachineLabel(m.State)), holdings(m, f.Spread != nil),
			m.LastSeen.Local().Format(time.DateTime), term.Dim("id "+m.ID))
		for _, note := range review.MachineNotes(m) {
			fmt.Fprintln(out, " ", term.Bad(note))
		}
		if m.Problem != "" {
			fmt.Fprintln(out, " ", term.Bad("sync says:"), term.Line(m.Problem))
		}
		if m.UngatedCount > 0 && (f.Spread == nil || m.Unconfirmed == api.DoubtCopy) {
			fmt.Fprintln(out, " ", term.Warn("ungated:"), term.Line(review.UngatedNote(m)))
		}
		if caveat := review.MachineCaveat(m.State); caveat != "" {
			fmt.Fprintln(out, " ", term.Dim(caveat))
		}
	}
	if err := out.Flush(); err != nil {
		return err
	}
	fmt.Fprintln(os.Stderr, fleetSummary(f))
	return nil
}

// holdings counts a machine's skills, or names the versions of the one skill.
func holdings(m api.Machine, oneSkill bool) (text string) {
	if !oneSkill && m.Host != "" {
		return term.Count(len(m.Skills)+m.Omitted, "skill") + ", "
	}
	for _, held := range m.Skills {
		if held.Version > 0 {
			text += fmt.Sprint("version ", held.Version, " ")
		}
		text += api.ShortDigest(held.Digest) + ", "
	}
	return text
}

func fleetSummary(f api.Fleet) string {
	n := f.Counts
	switch {
	case f.Spread != nil && !f.Spread.Revoked.IsZero():
		words, _ := review.Confirmation(f)
		return words
	case n.All == 0 && f.Spread != nil:
		return "No machine reports holding " + f.Spread.Name + "."
	case n.All == 0:
		return "No machine has reported. Each does as it syncs: see skillbus connect."
	}
	return fmt.Sprintf("%s: %d behind, %d silent, %d with something ungated.", term.Count(n.All, "machine"), n.Behind, n.Silent, n.Ungated)
}

// FleetUse prints one line for each active skill.
func FleetUse(skills []api.SkillUse) error {
	width := 0
	for _, use := range skills {
		width = max(width, len(use.Name))
	}
	var out strings.Builder
	for _, use := range skills {
		fmt.Fprintf(&out, "%-*s  %-7s  on %s; %s\n", width, use.Name, use.Verdict, term.Count(use.Machines, "machine"), review.UseNote(use))
	}
	if len(skills) == 0 {
		fmt.Fprintln(os.Stderr, "No skill is active.")
	}
	_, err := os.Stdout.WriteString(out.String())
	return err
}
