package treewatch

import (
	"errors"
	"syscall"

	"github.com/fsnotify/fsnotify"
)

// queueSize events may wait. Beyond that the tree is read again.
const queueSize = 4096

// queue stands between fsnotify and the goroutine that adds and removes watches.
// Add and Remove wait for fsnotify's reader, which in turn waits until what it
// sends is received, so whoever receives must never call them or block.
type queue struct {
	events   chan fsnotify.Event // closed with the watcher
	overflow chan struct{}
}

func newQueue(watcher *fsnotify.Watcher) *queue {
	q := &queue{events: make(chan fsnotify.Event, queueSize), overflow: make(chan struct{}, 1)}
	go func() {
		defer close(q.events)
		for event := range watcher.Events {
			select {
			case q.events <- event:
			default:
				notify(q.overflow)
			}
		}
	}()
	go func() {
		for err := range watcher.Errors {
			// EINVAL only says that a moved folder was deleted before its watch was.
			if !errors.Is(err, syscall.EINVAL) {
				notify(q.overflow)
			}
		}
	}()
	return q
}

func notify(signal chan<- struct{}) {
	select {
	case signal <- struct{}{}:
	default:
	}
}
