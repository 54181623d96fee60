package store

import (
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
)

const (
	// dedupWindow is how long an event's ID is remembered. It must exceed the time
	// that all attempts at a request take, plus maxLateness.
	dedupWindow = 4 * time.Minute
	// maxLateness is how long past its deadline an attempt may still append.
	maxLateness = 2 * time.Minute
)

// Request is one attempt at something that a sender asks for again if it gets
// no answer. The rules alone cannot make that safe: a draft that is submitted
// again after a newer one would replace it.
type Request struct {
	// ID is the same in every attempt.
	ID string
	// Deadline is when the sender stops waiting for this one.
	Deadline time.Time
}

type (
	requestKey   struct{}
	principalKey struct{}
)

// WithPrincipal makes the events appended under ctx name this principal.
func WithPrincipal(ctx context.Context, id string) context.Context {
	return context.WithValue(ctx, principalKey{}, id)
}

// WithRequest makes the appends under ctx take effect once, however many
// workers get the request. An attempt that comes too late is refused.
func WithRequest(ctx context.Context, r Request) context.Context {
	return context.WithValue(ctx, requestKey{}, r)
}

// requestOf returns the request in ctx, or a new one if there is none.
func requestOf(ctx context.Context) Request {
	if r, ok := ctx.Value(requestKey{}).(Request); ok {
		return r
	}
	return Request{ID: uuid.NewString()}
}

// eventID is the same wherever the request is handled. Trigger and run events
// need none of this, since their rules recognise a repeat.
func (r Request) eventID(about string, data events.Data) string {
	if events.Trimmable(data) {
		return uuid.NewString()
	}
	name := r.ID + " " + about + " " + data.Name()
	return uuid.NewSHA1(uuid.Nil, []byte(name)).String()
}

// recentEvents remembers the latest events other than those of triggers and runs, in
// two generations, so that expiry drops a whole map at once.
type recentEvents struct {
	current, previous generation
	since             time.Time
}

type generation struct {
	// positions are by event ID, and changed has the time of each subject's last event.
	positions map[string]uint64
	changed   map[string]time.Time
}

func (r *recentEvents) add(e events.Event) {
	now := time.Now()
	if now.Sub(r.since) > dedupWindow {
		r.previous, r.current, r.since = r.current, generation{map[string]uint64{}, map[string]time.Time{}}, now
	}
	if !events.Trimmable(e.Data) && now.Sub(e.Time) < dedupWindow {
		r.current.positions[e.ID], r.current.changed[e.Subject] = e.Position, e.Time
	}
}

// position is 0 for an event that is not in the log.
func (r *recentEvents) position(id string) uint64 {
	return max(r.current.positions[id], r.previous.positions[id])
}

// checkDeadline refuses an attempt that has been overtaken. A later attempt may
// have been answered without an event, and the sender may have acted on that.
// While the subject stays as it was, every attempt decides alike.
func (r *recentEvents) checkDeadline(request Request, about string) error {
	deadline := request.Deadline
	overtaken := r.current.changed[about].After(deadline) || r.previous.changed[about].After(deadline)
	if deadline.IsZero() || time.Since(deadline) < maxLateness && !overtaken {
		return nil
	}
	return api.Refuse(api.Unavailable,
		"the request about %s reached its worker too late; try again, and check that the servers' clocks agree", about)
}
