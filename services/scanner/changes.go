package scanner

import "sync"

// changes collects the skills to look at again. Adding one never waits for the
// loop that takes them, since the log's fold does so.
type changes struct {
	ready chan struct{}

	mu    sync.Mutex
	names []string
}

func newChanges() *changes { return &changes{ready: make(chan struct{}, 1)} }

func (c *changes) add(name string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.names = append(c.names, name)
	select {
	case c.ready <- struct{}{}:
	default:
	}
}

func (c *changes) take() (names []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	names, c.names = c.names, nil
	return names
}
