package app

import (
	"context"
	"errors"
	"time"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/store"
)

// erasureTimeout is how long an answer waits for the deletion.
const erasureTimeout = 40 * time.Second

// PlanErasure says what erasing a version, or for "" every version, would cover and leave.
func (c Caller) PlanErasure(name, digest string) (api.ErasureReport, error) {
	report, err := query2(c, (*lifecycle.State).PlanErasure, name, digest)
	report.Clustered = c.gate.Bus.Clustered()
	return report, err
}

// Erase records the erasure of each version, and waits a while for its text to be
// destroyed. An author finishes whatever is left.
func (c Caller) Erase(ctx context.Context, name string, e api.Erasure) (api.ErasureReport, error) {
	report, err := c.PlanErasure(name, e.Digest)
	if err != nil {
		return report, err
	}
	for i, v := range report.Erased {
		if _, err := askAbout(ctx, c, bus.EraseCommand, name, api.Erasure{Digest: v.Digest, Reason: e.Reason}); err != nil {
			return report, err
		}
		report.Erased[i].Standing = api.Erased
	}
	waiting, cancel := context.WithTimeout(ctx, erasureTimeout)
	defer cancel()
	err = store.FinishErasures(waiting, c.gate.Log, c.gate.Archives, []string{name})
	if err != nil && errors.Is(waiting.Err(), context.DeadlineExceeded) {
		report.Unfinished = api.StillDeleting
	} else if err != nil {
		report.Unfinished = err.Error()
	}
	return report, nil
}
