package store

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/skillbus/skillbus/services/internal/lifecycle"
)

// Wait returns once the state meets the condition. It looks again after each
// event that touches one of the topics, or with none after every event.
func (l *Log) Wait(ctx context.Context, condition func(*lifecycle.State) bool, topics ...lifecycle.Topic) error {
	if len(topics) == 0 {
		topics = []lifecycle.Topic{lifecycle.AnyEvent}
	}
	touched := l.waiters.add(topics)
	defer l.waiters.remove(topics, touched)
	for {
		var met bool
		l.View(func(s *lifecycle.State) { met = condition(s) })
		if met {
			return nil
		}
		select {
		case <-touched:
		case <-ctx.Done():
			return ctx.Err()
		case <-l.folding.Done():
			return context.Cause(l.folding)
		}
	}
}

// waiters holds the channel of each Wait under each of its topics.
type waiters struct {
	mu      sync.Mutex
	byTopic map[lifecycle.Topic]map[chan struct{}]struct{}
}

func (w *waiters) add(topics []lifecycle.Topic) chan struct{} {
	touched := make(chan struct{}, 1)
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.byTopic == nil {
		w.byTopic = map[lifecycle.Topic]map[chan struct{}]struct{}{}
	}
	for _, topic := range topics {
		if w.byTopic[topic] == nil {
			w.byTopic[topic] = map[chan struct{}]struct{}{}
		}
		w.byTopic[topic][touched] = struct{}{}
		if len(w.byTopic[topic]) == manyWaiters {
			tuneGCForWaiters()
		}
	}
	return touched
}

func (w *waiters) remove(topics []lifecycle.Topic, touched chan struct{}) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, topic := range topics {
		delete(w.byTopic[topic], touched)
		if len(w.byTopic[topic]) == 0 {
			delete(w.byTopic, topic)
		}
	}
}

func (w *waiters) wakeAll() {
	w.mu.Lock()
	topics := slices.Collect(maps.Keys(w.byTopic))
	w.mu.Unlock()
	w.wake(topics)
}

func (w *waiters) wake(topics []lifecycle.Topic) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, topic := range topics {
		for touched := range w.byTopic[topic] {
			select {
			case touched <- struct{}{}:
			default:
			}
		}
	}
}
