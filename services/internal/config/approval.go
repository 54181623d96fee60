package config

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/skillbus/skillbus/events"
)

// Approval says who must agree to a version.
type Approval struct {
	// Approvers is empty if it was not stated.
	Approvers events.Approvers `yaml:"approvers"`
}

// Setting is Approvers, or its default.
func (a Approval) Setting() events.Approvers { return cmp.Or(a.Approvers, events.OneApprover) }

func (a Approval) check() error {
	if !slices.Contains([]events.Approvers{events.OneApprover, events.TwoApprovers, events.TwoIfFlagged}, a.Setting()) {
		return fmt.Errorf("approval.approvers is %.40q; use 1, 2 or flagged", a.Approvers)
	}
	return nil
}
