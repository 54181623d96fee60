package pages

import (
	"context"
	"slices"
	"time"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
)

const (
	maxRunAlerts = 3
	// asideTimeout bounds the wait for what a page shows beside its subject, such as
	// destinations or machines.
	asideTimeout = 2 * time.Second
)

// alerts is what the front page tells besides the queue.
type alerts struct {
	Damaged      []string
	Deleted      []api.Summary
	Runs         []listedRun
	Proposals    []lifecycle.Proposal
	MoreRuns     int
	Destinations []api.Destination
	// DestinationsErr says why Destinations could not be read.
	DestinationsErr error
}

func (s *site) alerts(v request) (a alerts, err error) {
	a.Deleted = v.DeletedUpstream()
	a.Damaged, a.Proposals = v.Damaged(), v.Proposals()
	runs, err := v.TroubledRuns()
	if err != nil {
		return a, err
	}
	a.Runs = v.listRuns(runs[:min(len(runs), maxRunAlerts)]...)
	a.MoreRuns = len(runs) - len(a.Runs)
	if !v.may(lifecycle.Inspect, lifecycle.Target{}) {
		return a, nil
	}
	ctx, cancel := context.WithTimeout(v.r.Context(), asideTimeout)
	defer cancel()
	a.Destinations, a.DestinationsErr = v.Destinations(ctx)
	a.Destinations = slices.DeleteFunc(a.Destinations, func(d api.Destination) bool { return !d.Failing && d.SetAside == 0 })
	return a, nil
}
