package scan

import (
	"slices"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/skill"
)

// Finding is one thing that an owner should see before approving a skill.
type Finding struct {
	// ID is short and unique in its report. It stays the same while the rule,
	// the file and the matched text do, even when lines move.
	ID       string   `json:"id"`
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	// File is relative to the skill's folder. A file inside an archive is
	// written "tools.zip!run.sh".
	File string `json:"file"`
	// Line counts from 1. A finding about a whole file is at line 1.
	Line    int    `json:"line"`
	Message string `json:"message"`
	// Excerpt is the matched text: decoded, bounded and with credentials
	// masked. Like File and Message, it holds text that the skill chose.
	Excerpt string `json:"excerpt,omitempty"`
	Remedy  string `json:"remedy,omitempty"`
	// Evidence has a line for each pattern or fact that produced the finding.
	// Its wording may change from one release to the next.
	Evidence string `json:"evidence,omitempty"`
}

// Event returns f as the log and the API carry it. The two types differ only in
// Severity, which is a string there because events imports no other package.
func (f Finding) Event() events.Finding {
	return events.Finding{
		ID: f.ID, Rule: f.Rule, Severity: f.Severity.String(), Line: f.Line,
		File: f.File, Message: f.Message, Excerpt: f.Excerpt, Remedy: f.Remedy,
	}
}

// Report is the result of scanning one skill.
type Report struct {
	// Findings has the worst first, and is never nil.
	Findings []Finding `json:"findings"`
	// Usage is what the skill was seen to use, whatever it declares.
	Usage skill.Usage `json:"usage"`
	// Declared is the skill's frontmatter, or nil if that cannot be read.
	Declared *skill.Manifest `json:"-"`
	// Unasked, in the report on a bundle, is a digest of all that an agent may act on
	// without being asked: settings such as allowed-tools, hooks, load commands, a
	// plugin's parts, and the files that those may run. It is empty if there is none.
	Unasked string `json:"-"`
	// Stopped says that the scan ended at one of its Limits, which a finding
	// reports too.
	Stopped bool `json:"-"`
}

// Flagged reports whether a finding is high or critical.
func (r Report) Flagged() bool {
	return slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Severity.Flags() })
}
