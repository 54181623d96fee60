package store

import (
	"sync"

	"github.com/skillbus/skillbus/events"
)

// Observe calls observer with each further event, once the state includes it.
// The fold waits for it, so it must be quick and must not call the Log.
func (l *Log) Observe(observer func(events.Event)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.observers = append(l.observers, observer)
}

// Subscription tells a loop which skills to read from the state again. It is
// not durable: a loop that starts finds its outstanding work in the state.
type Subscription struct {
	// Ready receives when there may be something to Take.
	Ready chan struct{}

	mu       sync.Mutex
	subjects []string
}

// Subscribe collects the subject of each further event that matches. A role may
// have any number of subscriptions, and a slow one delays nothing else.
func (l *Log) Subscribe(match func(events.Data) bool) *Subscription {
	s := &Subscription{Ready: make(chan struct{}, 1)}
	l.Observe(func(e events.Event) {
		if match(e.Data) {
			s.Add(e.Subject)
		}
	})
	return s
}

// Add queues a skill or events.Server, as an event about it would. It never blocks.
func (s *Subscription) Add(about string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.subjects = append(s.subjects, about)
	select {
	case s.Ready <- struct{}{}:
	default:
	}
}

// Take returns what was added since the last call, in order and with repeats.
func (s *Subscription) Take() (subjects []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	subjects, s.subjects = s.subjects, nil
	return subjects
}
