package app

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/review"
	"github.com/skillbus/skillbus/services/internal/store"
)

const defaultActivityPage = 50

// Activity returns one page of who did what, newest first.
func (c Caller) Activity(ctx context.Context, q api.ActivityQuery) (api.ActivityPage, error) {
	filter, err := c.activityFilter(q)
	if err != nil {
		return api.ActivityPage{}, err
	}
	limit := lifecycle.PageSize(q.Limit, defaultActivityPage)
	found := []api.Activity{}
	for before := cmp.Or(q.Before, math.MaxUint64); len(found) <= limit; {
		candidates, err := c.candidates(filter, before, max(limit+1, defaultActivityPage))
		if err != nil || len(candidates) == 0 {
			return api.ActivityPage{Activity: found}, err
		}
		newer := len(found)
		err = c.readActivity(ctx, filter, candidates, func(a api.Activity) error {
			found = append(found, a)
			return nil
		})
		if err != nil {
			return api.ActivityPage{}, err
		}
		slices.Reverse(found[newer:])
		before = candidates[0].Position
	}
	return api.ActivityPage{Activity: found[:limit], Next: found[limit-1].Position}, nil
}

// ExportActivity calls send with all that q selects, oldest first.
func (c Caller) ExportActivity(ctx context.Context, q api.ActivityQuery, send func(api.Activity) error) error {
	filter, err := c.activityFilter(q)
	if err != nil {
		return err
	}
	candidates, err := c.candidates(filter, math.MaxUint64, math.MaxInt)
	if err != nil {
		return err
	}
	ctx, cancel := c.gate.untilClosing(ctx)
	defer cancel()
	return c.readActivity(ctx, filter, candidates, send)
}

// People names everyone who has been let in as a person, if the caller may read the activity.
func (c Caller) People() []string {
	return viewAs(c, (*lifecycle.State).People)
}

// IsSolo is [lifecycle.State.IsSolo].
func (c Caller) IsSolo() bool {
	return view(c.gate, (*lifecycle.State).IsSolo)
}

// candidates returns the newest few before a position, oldest first.
func (c Caller) candidates(filter lifecycle.ActivityFilter, before uint64, limit int) ([]lifecycle.ActivityCandidate, error) {
	found, err := store.Peek(c.gate.Log, func(s *lifecycle.State) ([]lifecycle.ActivityCandidate, error) {
		return s.Activity(c.Principal, filter, before, limit)
	})
	slices.Reverse(found)
	return found, err
}

// readActivity stops when the caller's credential ends.
func (c Caller) readActivity(
	ctx context.Context, filter lifecycle.ActivityFilter, candidates []lifecycle.ActivityCandidate, send func(api.Activity) error,
) error {
	positions := make([]uint64, len(candidates))
	for i, candidate := range candidates {
		positions[i] = candidate.Position
	}
	return c.gate.Log.Pick(ctx, positions, func(e events.Event) error {
		if err := c.Authorize(lifecycle.ReadActivity, lifecycle.Target{}); err != nil {
			return err
		}
		if !filter.Matches(e) {
			return nil
		}
		i, _ := slices.BinarySearch(positions, e.Position)
		return send(review.ActivityOf(e, candidates[i].By))
	})
}

func (c Caller) activityFilter(q api.ActivityQuery) (lifecycle.ActivityFilter, error) {
	zone := c.gate.Calendar().Zone
	from, _, badFrom := parsePeriod("from", q.From, zone)
	_, until, badTo := parsePeriod("to", q.To, zone)
	filter := lifecycle.ActivityFilter{By: strings.TrimSpace(q.By), Skill: strings.ToLower(strings.TrimSpace(q.Skill)), From: from, Until: until}
	if err := cmp.Or(badFrom, badTo); err != nil {
		return filter, err
	}
	if !until.IsZero() && !from.Before(until) {
		return filter, api.RefuseField(api.Invalid, "to", "the period ends on %s, before it begins on %s; swap them", q.To, q.From)
	}
	return filter, nil
}

// parsePeriod reads a day or an instant, as its start and the first time after it.
func parsePeriod(field, text string, zone *time.Location) (start, end time.Time, err error) {
	if text == "" {
		return start, end, nil
	}
	if day, err := time.ParseInLocation(time.DateOnly, text, zone); err == nil {
		return day, day.AddDate(0, 0, 1), nil
	}
	if instant, err := time.Parse(time.RFC3339, text); err == nil {
		return instant, instant.Add(time.Nanosecond), nil
	}
	return start, end, api.RefuseField(api.Invalid, field, "the date %.40q cannot be read; write it as 2026-03-02 or 2026-03-02T16:00:00Z", text)
}
