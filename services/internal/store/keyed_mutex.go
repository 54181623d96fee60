package store

import (
	"context"
	"sync"
)

// keyedMutex is a lock for each key, given in order of arrival. The zero value is ready.
type keyedMutex struct {
	mu    sync.Mutex
	locks map[string]*keyLock
}

type keyLock struct {
	// held has room for the one who has the lock, and users counts those who wait too.
	held  chan struct{}
	users int
}

// lock waits for the key's lock, and returns the function that releases it.
func (m *keyedMutex) lock(ctx context.Context, key string) (release func(), err error) {
	lock := m.join(key)
	select {
	case lock.held <- struct{}{}:
		return func() {
			<-lock.held
			m.leave(key, lock)
		}, nil
	case <-ctx.Done():
		m.leave(key, lock)
		return nil, ctx.Err()
	}
}

func (m *keyedMutex) join(key string) *keyLock {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.locks == nil {
		m.locks = map[string]*keyLock{}
	}
	if m.locks[key] == nil {
		m.locks[key] = &keyLock{held: make(chan struct{}, 1)}
	}
	m.locks[key].users++
	return m.locks[key]
}

func (m *keyedMutex) leave(key string, lock *keyLock) {
	m.mu.Lock()
	defer m.mu.Unlock()
	lock.users--
	if lock.users == 0 {
		delete(m.locks, key)
	}
}
