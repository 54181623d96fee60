package review

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/skillbus/skillbus/pkg/api"
)

// MachineLabel is a machine's state in a word or two.
func MachineLabel(state api.MachineState) string { return strings.ReplaceAll(string(state), "_", " ") }

// MachineCaveat says why a machine's report cannot be relied on, if it cannot.
func MachineCaveat(state api.MachineState) string {
	return map[api.MachineState]string{
		api.MachineSilent:       "It is off, or nothing keeps this folder in sync.",
		api.MachineExpired:      "Its report has expired, and only its skills are remembered.",
		api.MachineNotReporting: "This agent fetches skills on a machine that sends no report. Upgrade skillbus there.",
		api.MachineLockedOut:    "Its token is revoked. A running sync has removed its skills, but cannot say so.",
		api.MachinePaused:       "Its token is paused, since its person has lost their rights. A running sync has removed its skills, but cannot say so.",
	}[state]
}

// MachineNotes says how a machine differs from what its agent receives, the worst first.
func MachineNotes(m api.Machine) (notes []string) {
	switch m.Unconfirmed {
	case api.DoubtCopy:
		notes = append(notes, "may have an ungated copy of it")
	case api.DoubtNoReport:
		notes = append(notes, "has not reported since the revocation")
	}
	for _, kind := range []struct {
		state api.HoldingState
		words string
	}{
		{api.HoldingRevoked, "still holds the revoked "}, {api.HoldingWithdrawn, "should no longer hold "},
		{api.HoldingEdited, "has unapproved edits to "}, {api.HoldingOutdated, "has another version of "},
	} {
		var names []string
		for _, held := range m.Skills {
			if held.State == kind.state {
				names = append(names, held.Name)
			}
		}
		if len(names) > 0 {
			notes = append(notes, kind.words+firstFew(slices.Compact(names), 0))
		}
	}
	if len(m.Missing) > 0 {
		notes = append(notes, "lacks "+firstFew(m.Missing, 0))
	}
	if m.Omitted > 0 {
		notes = append(notes, fmt.Sprintf("holds %d more than its report had room for", m.Omitted))
	}
	return notes
}

// UngatedNote names some of what loads on a machine without an approval, or is "".
func UngatedNote(m api.Machine) string {
	var names []string
	for _, item := range m.Ungated {
		names = append(names, item.Name+" ("+item.Kind+")")
	}
	return firstFew(names, m.UngatedCount)
}

// firstFew lists the first of some names, of which there may be a larger total.
func firstFew(names []string, total int) string {
	shown := names[:min(len(names), 3)]
	if more := max(total, len(names)) - len(shown); more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), more)
	}
	return strings.Join(shown, ", ")
}

// Confirmation says how far a revocation has come. settled is false while any
// machine or agent is unaccounted for.
func Confirmation(f api.Fleet) (words string, settled bool) {
	waiting, confirmed := f.Counts.Unconfirmed, f.Spread.Confirmed
	switch {
	case waiting == 1:
		words = fmt.Sprintf("1 machine has yet to confirm the revocation; %d confirmed.", confirmed)
	case waiting > 1:
		words = fmt.Sprintf("%d machines have yet to confirm the revocation; %d confirmed.", waiting, confirmed)
	case confirmed > 0:
		words = fmt.Sprintf("Every machine that reports has confirmed the revocation (%d).", confirmed)
	default:
		words = "No machine has reported holding it."
	}
	if f.Spread.UnheardCount > 0 {
		words += " It was also meant for " + firstFew(f.Spread.Unheard, f.Spread.UnheardCount) +
			", of which no machine is known; revoke the token of an agent that is not in use."
	}
	restored := f.Spread.Restored
	if !restored.IsZero() {
		words += " A machine that has not reported since the restore on " + restored.Format("2 Jan 2006") + " is not known."
	}
	return words, waiting+f.Spread.UnheardCount == 0 && restored.IsZero()
}

// VersionLabel names a version that a machine holds.
func VersionLabel(number int, digest string) string {
	if number == 0 {
		return api.ShortDigest(digest)
	}
	return fmt.Sprint("version ", number)
}

// UseNote says what a verdict on a skill's use rests on.
func UseNote(use api.SkillUse) string {
	var known []string
	if use.Loads > 0 {
		known = append(known, fmt.Sprintf("loads: %d, the last on %s", use.Loads, use.LastLoad.Format("2 Jan 2006")))
	}
	if !use.LastRun.IsZero() {
		known = append(known, "last run on "+use.LastRun.Format("2 Jan 2006"))
	}
	switch {
	case use.Verdict != api.UseUnknown:
	case use.Machines == 0:
		known = append(known, "no machine reports it")
	default:
		known = append(known, fmt.Sprintf("loads are counted on %d of %d", use.Counting, use.Machines))
	}
	return cmp.Or(strings.Join(known, "; "), "no load and no run")
}
