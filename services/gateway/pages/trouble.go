package pages

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/skillbus/skillbus/pkg/api"
)

const (
	troublesListed = 20
	// The queue does not wait long on what is beside its point.
	destinationsTimeout = 2 * time.Second
)

// trouble is what the front page tells an owner besides the queue.
type trouble struct {
	Damaged      []string
	Runs         []api.Run
	MoreRuns     int
	Destinations []api.Destination
	// NotifierUnknown says why Destinations could not be read.
	NotifierUnknown error
}

func (s *site) trouble(v visit) (t trouble, err error) {
	t.Damaged = v.Damaged()
	if t.Runs, err = v.TroubledRuns(); err != nil {
		return t, err
	}
	if len(t.Runs) > troublesListed {
		t.Runs, t.MoreRuns = t.Runs[:troublesListed], len(t.Runs)-troublesListed
	}
	ctx, cancel := context.WithTimeout(v.r.Context(), destinationsTimeout)
	defer cancel()
	t.Destinations, t.NotifierUnknown = v.Destinations(ctx)
	t.Destinations = slices.DeleteFunc(t.Destinations, func(d api.Destination) bool { return !d.Failing && d.SetAside == 0 })
	return t, nil
}

// problems is the part of every page that changes without an event.
func (s *site) problems(v visit) error { return s.render(v, http.StatusOK, "problems", nil) }
