package scanner

import (
	"encoding/json"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/scan"
)

// maxEventSize leaves room for the envelope in a NATS message of 1 MiB.
const maxEventSize = 900 << 10

func scanned(digest, rules string, report scan.Report) events.SkillScanned {
	findings := make([]events.Finding, min(len(report.Findings), events.MaxFindings))
	for i, f := range report.Findings[:len(findings)] {
		findings[i] = f.Event()
	}
	return fit(events.SkillScanned{
		Digest: digest, Rules: rules, Flagged: report.Flagged(),
		Findings: findings, FindingCount: len(report.Findings), Unasked: report.Unasked,
		Usage: events.Usage{
			Tools: uses(report.Usage.Tools), Hosts: uses(report.Usage.Hosts), Level: report.Usage.Level.String(),
			Recipients: uses(report.Usage.Recipients), PrivateData: uses(report.Usage.PrivateData), OutsideCode: uses(report.Usage.OutsideCode),
		},
	})
}

// fit drops the mildest findings until the event fits a message, which long
// paths full of characters that JSON escapes could otherwise prevent.
func fit(e events.SkillScanned) events.SkillScanned {
	for len(e.Findings) > 1 {
		if body, err := json.Marshal(e); err == nil && len(body) <= maxEventSize {
			break
		}
		e.Findings = e.Findings[:len(e.Findings)/2]
	}
	if body, _ := json.Marshal(e); len(body) > maxEventSize {
		for _, list := range [...][]events.Use{e.Usage.Hosts, e.Usage.Recipients, e.Usage.PrivateData, e.Usage.OutsideCode} {
			for i := range list {
				list[i].File = "" // the names matter more than their places
			}
		}
	}
	return e
}

// failed has no rule set, so the next rescan tries again.
func failed(digest, reason string) events.SkillScanned {
	return scanned(digest, "", scan.Report{Findings: []scan.Finding{{
		ID: "scan-failed", Rule: "scan-failed", Severity: scan.Critical, File: "SKILL.md", Line: 1,
		Message: "the scan could not be finished: " + reason,
		Remedy:  "Nothing in this version has been checked. Run skillbus rescan, or reject it.",
	}}})
}

func uses(seen []events.Use) []events.Use { return seen[:min(len(seen), events.MaxUses)] }
