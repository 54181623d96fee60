package store

import (
	"context"
	"sync"
)

// turns is a lock for each key, given in order of arrival. The zero value is ready.
type turns struct {
	mu     sync.Mutex
	queues map[string]*turnQueue
}

type turnQueue struct {
	// held has room for the one whose turn it is, and length counts those who wait too.
	held   chan struct{}
	length int
}

// take waits for the key's turn, and returns the function that ends it.
func (t *turns) take(ctx context.Context, key string) (release func(), err error) {
	queue := t.join(key)
	select {
	case queue.held <- struct{}{}:
		return func() {
			<-queue.held
			t.leave(key, queue)
		}, nil
	case <-ctx.Done():
		t.leave(key, queue)
		return nil, ctx.Err()
	}
}

func (t *turns) join(key string) *turnQueue {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.queues == nil {
		t.queues = map[string]*turnQueue{}
	}
	if t.queues[key] == nil {
		t.queues[key] = &turnQueue{held: make(chan struct{}, 1)}
	}
	t.queues[key].length++
	return t.queues[key]
}

func (t *turns) leave(key string, queue *turnQueue) {
	t.mu.Lock()
	defer t.mu.Unlock()
	queue.length--
	if queue.length == 0 {
		delete(t.queues, key)
	}
}
