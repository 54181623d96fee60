package scanner

import "sync"

// queue hands out jobs from each line in turn, so that however many one author
// has waiting, another's waits for one of them at most.
type queue struct {
	mu     sync.Mutex
	filled sync.Cond
	byKey  map[queueKey][]*job
	turns  []queueKey
	closed bool
}

// queueKey keeps an author's new drafts apart from the backlog that new rules make.
type queueKey struct {
	author string
	rescan bool
}

func newQueue() *queue {
	q := &queue{byKey: map[queueKey][]*job{}}
	q.filled.L = &q.mu
	return q
}

func (q *queue) push(j *job) {
	q.mu.Lock()
	defer q.mu.Unlock()
	l := queueKey{j.Author, j.Rescan}
	if q.byKey[l] == nil {
		q.turns = append(q.turns, l)
	}
	q.byKey[l] = append(q.byKey[l], j)
	q.filled.Signal()
}

// pop waits for the next job. It returns nil once the queue is closed.
func (q *queue) pop() *job {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.turns) == 0 && !q.closed {
		q.filled.Wait()
	}
	if q.closed {
		return nil
	}
	l := q.turns[0]
	waiting := q.byKey[l]
	q.turns = q.turns[1:]
	if len(waiting) == 1 {
		delete(q.byKey, l)
	} else {
		q.byKey[l], q.turns = waiting[1:], append(q.turns, l)
	}
	return waiting[0]
}

func (q *queue) close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.closed = true
	q.filled.Broadcast()
}
