package app

import (
	"context"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/bus"
)

// Decide approves, rejects or revokes a version.
func (c Caller) Decide(ctx context.Context, name string, d api.Decision) (api.Outcome, error) {
	return askAbout(ctx, c, bus.DecideCommand, name, d)
}

// Share says whether every agent receives a skill.
func (c Caller) Share(ctx context.Context, name string, sharing api.Sharing) (api.Summary, error) {
	return askAbout(ctx, c, bus.ShareCommand, name, sharing)
}

// Assign hands a skill to an agent.
func (c Caller) Assign(ctx context.Context, name string, assignment api.Assignment) (api.Summary, error) {
	return askAbout(ctx, c, bus.AssignCommand, name, assignment)
}

// Rescan applies the scanner's current rules to a skill.
func (c Caller) Rescan(ctx context.Context, name string) (api.Rescan, error) {
	return bus.RescanCommand.Ask(ctx, c.gate.Bus, c.Credential, name)
}
