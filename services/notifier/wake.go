package notifier

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptrace"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
)

const (
	// wakeRetryTimeout is how long an agent that answers has to take a wake.
	wakeRetryTimeout = 5 * time.Minute
	// claimDuration covers the session of a wake that is taken at the last moment.
	claimDuration = wakeRetryTimeout + sessionTimeout
	// refusalWait is how long the next wake waits in case this one is refused.
	refusalWait = 250 * time.Millisecond
	// stopGrace lets an answer that is on its way arrive as the process stops.
	stopGrace = time.Second
)

// wake is one trigger on its way to an agent. Unlike a notification it must
// arrive at most once, so the sender claims the run as any runner does.
type wake struct {
	*sender
	message
	notice  notice
	trigger lifecycle.Wake
	runner  string
	// deadline ends the retries. It is zero until the run is claimed.
	deadline time.Time
	// sessionBegan is called once a request has lasted longer than refusalWait.
	sessionBegan func()
}

func (s *sender) wakeAgent(ctx context.Context, m message) error {
	n := m.about[0]
	trigger := lifecycle.Wake{Event: n.Event, Agent: s.wakes}
	w := &wake{sender: s, message: m, notice: n, trigger: trigger, runner: s.Type + " " + uuid.NewString()}
	var ready, later bool
	s.notifier.Log.View(func(state *lifecycle.State) { ready, later = state.CanWake(trigger, time.Now()) })
	switch {
	case ready:
		return w.start(ctx)
	case later:
		n.item.Postpone(s.policy.backOff(n.item.Attempts, s.policy.maxPause))
	default:
		n.item.Done()
	}
	return nil
}

// start returns once the wake is settled, or the agent's session is under way.
// The run is then closed in the background, when the agent answers.
func (w *wake) start(ctx context.Context) error {
	inSession := make(chan struct{})
	w.sessionBegan = sync.OnceFunc(func() { close(inSession) })
	result := make(chan error)
	w.waking.Go(func() {
		err := w.run(ctx)
		select {
		case result <- err:
		case <-inSession:
			if err != nil {
				slog.WarnContext(ctx, "the end of a run was not recorded", "skill", w.notice.Subject, "error", err)
			}
		}
	})
	select {
	case err := <-result:
		return err
	case <-inSession:
		w.notice.item.Done()
		return nil
	}
}

func (w *wake) run(ctx context.Context) error {
	for tries := 1; ; tries++ {
		sent := time.Now()
		err := w.attemptClaimed(ctx)
		f, failed := errors.AsType[*failure](err)
		switch claimed := !w.deadline.IsZero(); {
		case err == nil:
			return w.finish(ctx, events.Succeeded, "", nil)
		case !claimed && ctx.Err() != nil:
			return ctx.Err()
		case !claimed && failed:
			return w.retry(ctx, w.about, f)
		case !claimed && api.IsRefused(err):
			w.notice.item.Postpone(w.policy.initialWait)
			return nil
		case !claimed:
			return err
		case !failed:
			return w.finish(ctx, events.Stopped, "the agent was not woken: "+err.Error(), nil)
		case time.Since(sent) >= sessionTimeout:
			return w.finish(ctx, events.TimedOut, fmt.Sprintf("the session in %s had not ended after %v", w.Name, sessionTimeout), nil)
		case f.unanswered || time.Since(sent) > attemptTimeout: // a late error may follow a session
			return w.finish(ctx, events.Interrupted, w.Name+" did not say that the session had ended: "+f.Error(), f)
		}
		wait := max(f.retryAfter, w.policy.backOff(tries, w.policy.maxPause))
		again := (f.down || f.status >= http.StatusInternalServerError) && time.Until(w.deadline) > wait+attemptTimeout
		if !again || w.report(ctx, f, 0) != nil || !bus.Sleep(ctx, wait) {
			return w.finish(ctx, events.Failed, w.Name+" was not woken: "+f.Error(), f)
		}
	}
}

// attemptClaimed claims between connecting and sending. A claim cannot be given
// back, and an agent that is merely not running should get its trigger later.
func (w *wake) attemptClaimed(ctx context.Context) error {
	sending, abort := context.WithCancelCause(context.WithoutCancel(ctx))
	defer abort(nil)
	stop := context.AfterFunc(ctx, func() {
		bus.Sleep(sending, stopGrace)
		abort(&failure{reason: "the notifier was stopped", unanswered: true})
	})
	defer stop()
	err := w.attempt(httptrace.WithClientTrace(sending, &httptrace.ClientTrace{GotConn: func(got httptrace.GotConnInfo) {
		if err := w.claim(context.WithoutCancel(ctx)); err != nil {
			abort(err)
			_ = got.Conn.Close()
			return
		}
		go func() {
			if bus.Sleep(sending, refusalWait) {
				w.sessionBegan()
			}
		}()
	}}), w.message)
	if cause := context.Cause(sending); err != nil && cause != nil {
		return cause
	}
	return err
}

// claim takes the run, or checks that the trigger of one it holds is still fresh.
func (w *wake) claim(ctx context.Context) error {
	claim := api.Claim{Runner: w.runner, Seconds: int(claimDuration.Seconds())}
	_, err := w.notifier.Log.Append(ctx, w.notice.Subject, func(s *lifecycle.State) (events.Data, error) {
		return s.ClaimWake(w.trigger, claim, time.Now())
	})
	if err == nil && w.deadline.IsZero() {
		w.deadline = time.Now().Add(wakeRetryTimeout)
	}
	return err
}

// finish closes the run, even while the process is stopping.
func (w *wake) finish(ctx context.Context, outcome events.Outcome, detail string, f *failure) error {
	stopping := errors.Is(ctx.Err(), context.Canceled)
	ctx = context.WithoutCancel(ctx)
	w.notice.item.Done()
	_, err := w.notifier.Log.Append(ctx, w.notice.Subject, func(s *lifecycle.State) (events.Data, error) {
		agent, err := s.Named(w.wakes)
		if err != nil {
			return nil, err
		}
		return s.Finish(agent, w.notice.Subject, w.notice.ID, api.Ending{Runner: w.runner, Outcome: outcome, Detail: detail}, nil)
	})
	if err != nil {
		return err
	}
	if outcome == events.Stopped || stopping {
		return nil
	}
	return w.report(ctx, f, 0)
}
