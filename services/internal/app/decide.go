package app

import (
	"context"
	"crypto/rand"

	"golang.org/x/sync/errgroup"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/review"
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

const maxConcurrentCommands = 8

// Selection lists all the skills that a query selects, for Bulk.
func (c Caller) Selection(q lifecycle.QueueQuery) (api.Selection, error) {
	return query(c, (*lifecycle.State).Selection, q)
}

// Bulk approves, rejects or publishes versions that the caller did not open. It goes on
// past one that is refused. After an error, some may have been done.
func (c Caller) Bulk(ctx context.Context, b api.Bulk) (api.BulkReport, error) {
	steps, err := query(c, (*lifecycle.State).PlanBulk, b)
	if err != nil {
		return api.BulkReport{}, err
	}
	results := make([]api.BulkResult, len(steps))
	err = concurrently(ctx, len(steps), func(ctx context.Context, i int) error {
		step, result := steps[i], &results[i]
		*result = api.BulkResult{Listed: b.Skills[i], LeftOut: review.LeftOut(step), Unconfined: step.Decision.Unconfined}
		if step.LeftOut != lifecycle.NoObstacle || b.DryRun {
			return nil
		}
		outcome, err := c.takeStep(ctx, b.Action, result.Name, step)
		result.Done, result.AwaitsSecond, result.TooFewApprovers = err == nil, outcome.AwaitsSecond, outcome.TooFewApprovers
		if api.IsRefused(err) {
			result.LeftOut, result.Unconfined = "was refused: "+err.Error(), false
			return nil
		}
		return err
	})
	return api.BulkReport{Results: results}, err
}

func (c Caller) takeStep(ctx context.Context, action api.BulkAction, name string, step lifecycle.BulkStep) (api.Outcome, error) {
	if action == api.BulkPublish {
		_, err := c.Publish(ctx, name, api.Publication{Published: true})
		return api.Outcome{}, err
	}
	step.Decision.ID = rand.Text()
	return c.Decide(ctx, name, step.Decision)
}

// concurrently calls do for 0 to n-1, a few at a time, until one fails.
func concurrently(ctx context.Context, n int, do func(ctx context.Context, i int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(maxConcurrentCommands)
	for i := range n {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return do(ctx, i)
		})
	}
	return group.Wait()
}
