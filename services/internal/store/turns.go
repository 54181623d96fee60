package store

import (
	"context"
	"sync"
)

// turns has one process's appends about a subject go in order of arrival. Only one
// of any that race can win, so a crowd that adds a skill would otherwise starve
// itself, and the skill's revocation too. The zero value is ready.
type turns struct {
	mu     sync.Mutex
	queues map[string]*turnQueue
}

type turnQueue struct {
	// held has room for the one whose turn it is, and length counts those who wait too.
	held   chan struct{}
	length int
}

// take waits for the subject's turn, and returns the function that ends it.
func (t *turns) take(ctx context.Context, about string) (release func(), err error) {
	queue := t.join(about)
	select {
	case queue.held <- struct{}{}:
		return func() {
			<-queue.held
			t.leave(about, queue)
		}, nil
	case <-ctx.Done():
		t.leave(about, queue)
		return nil, ctx.Err()
	}
}

func (t *turns) join(about string) *turnQueue {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.queues == nil {
		t.queues = map[string]*turnQueue{}
	}
	if t.queues[about] == nil {
		t.queues[about] = &turnQueue{held: make(chan struct{}, 1)}
	}
	t.queues[about].length++
	return t.queues[about]
}

func (t *turns) leave(about string, queue *turnQueue) {
	t.mu.Lock()
	defer t.mu.Unlock()
	queue.length--
	if queue.length == 0 {
		delete(t.queues, about)
	}
}
