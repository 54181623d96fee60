package render

import (
	"github.com/skillbus/skillbus/pkg/scan"
	"github.com/skillbus/skillbus/pkg/skill"
)

// ScannedSkill is one skill's part of the result.
type ScannedSkill struct {
	Name     string          `json:"name"`
	Path     string          `json:"path"`
	Flagged  bool            `json:"flagged"`
	Findings []scan.Finding  `json:"findings"`
	Accepted int             `json:"accepted,omitempty"` // findings that the baseline holds
	Usage    skill.Usage     `json:"usage"`
	Declared *skill.Manifest `json:"declared"`
}

// ScanWriter writes each skill as it is scanned, so that memory does not grow
// with their number.
type ScanWriter interface {
	Write(ScannedSkill) error
	Close() error
}
