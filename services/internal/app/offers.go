package app

import (
	"context"
	"sync"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/store"
)

const maxOffers = 32

// OfferIndex remembers which skills may have a trigger for each agent, so that
// a runner need not look at every skill.
type OfferIndex struct {
	mu      sync.Mutex
	byAgent map[string]map[string]bool
}

// NewOfferIndex returns an index that follows the log from now on.
func (g *Gate) NewOfferIndex() *OfferIndex {
	index := &OfferIndex{byAgent: map[string]map[string]bool{}}
	g.Log.Observe(func(e events.Event) {
		if trigger, ok := e.Data.(*events.TriggerFired); ok {
			index.add(trigger.Agent, e.Subject)
		}
	})
	g.Log.View(func(s *lifecycle.State) {
		for name := range s.Triggered() {
			if agent, ok := s.Awaits(name); ok {
				index.add(agent, name)
			}
		}
	})
	return index
}

func (index *OfferIndex) add(agent, name string) {
	index.mu.Lock()
	defer index.mu.Unlock()
	if index.byAgent[agent] == nil {
		index.byAgent[agent] = map[string]bool{}
	}
	index.byAgent[agent][name] = true
}

// offers come in no order, so that runners seldom try to claim the same one.
func (index *OfferIndex) offers(s *lifecycle.State, by lifecycle.Principal) []api.Run {
	index.mu.Lock()
	defer index.mu.Unlock()
	offers, now := []api.Run{}, time.Now()
	for name := range index.byAgent[by.Name] {
		if agent, _ := s.Awaits(name); agent != by.Name {
			delete(index.byAgent[by.Name], name)
		} else if run, ok := s.Offer(by, name, now); ok {
			offers = append(offers, run)
			if len(offers) == maxOffers {
				break
			}
		}
	}
	return offers
}

// Offers lists some runs that the caller may claim now. With wait, it first
// waits a while for there to be one.
func (c Caller) Offers(ctx context.Context, index *OfferIndex, wait bool) ([]api.Run, error) {
	if err := c.Authorize(lifecycle.Run, lifecycle.Target{}); err != nil {
		return nil, err
	}
	if err := c.await(ctx, func(s *lifecycle.State) bool { return !wait || len(index.offers(s, c.Principal)) > 0 }); err != nil {
		return nil, err
	}
	return store.Peek(c.gate.Log, func(s *lifecycle.State) ([]api.Run, error) { return index.offers(s, c.Principal), nil })
}
