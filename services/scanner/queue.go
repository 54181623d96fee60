package scanner

import "sync"

// queue hands out jobs from each line in turn, so that however many one author
// has waiting, another's waits for one of them at most.
type queue struct {
	mu     sync.Mutex
	filled sync.Cond
	lines  map[line][]*job
	turns  []line
	closed bool
}

// line keeps an author's new drafts apart from the backlog that new rules make.
type line struct {
	author string
	rescan bool
}

func newQueue() *queue {
	q := &queue{lines: map[line][]*job{}}
	q.filled.L = &q.mu
	return q
}

func (q *queue) push(j *job) {
	q.mu.Lock()
	defer q.mu.Unlock()
	l := line{j.Author, j.Rescan}
	if q.lines[l] == nil {
		q.turns = append(q.turns, l)
	}
	q.lines[l] = append(q.lines[l], j)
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
	waiting := q.lines[l]
	q.turns = q.turns[1:]
	if len(waiting) == 1 {
		delete(q.lines, l)
	} else {
		q.lines[l], q.turns = waiting[1:], append(q.turns, l)
	}
	return waiting[0]
}

func (q *queue) close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.closed = true
	q.filled.Broadcast()
}
