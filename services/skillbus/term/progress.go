package term

import (
	"fmt"
	"os"
	"sync"
	"time"
)

// Progress counts long work on one line of standard error. It draws nothing
// for quick work or without a terminal, and is safe for concurrent use.
type Progress struct {
	label    string
	total    int
	terminal bool

	mu       sync.Mutex
	done     int
	nextDraw time.Time
	drawn    bool
}

// NewProgress starts counting towards total.
func NewProgress(label string, total int) *Progress {
	return &Progress{
		label:    label,
		total:    total,
		terminal: IsTerminal(os.Stderr),
		nextDraw: time.Now().Add(300 * time.Millisecond),
	}
}

// Step counts one piece of work as done.
func (p *Progress) Step() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.done++
	if p.terminal && time.Now().After(p.nextDraw) {
		fmt.Fprintf(os.Stderr, "\r%s %d/%d", p.label, p.done, p.total)
		p.nextDraw, p.drawn = time.Now().Add(100*time.Millisecond), true
	}
}

// Clear erases the line, so that other output can follow.
func (p *Progress) Clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.drawn {
		fmt.Fprint(os.Stderr, "\r\x1b[K")
		p.drawn = false
	}
}
