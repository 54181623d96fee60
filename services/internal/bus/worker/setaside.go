package worker

import (
	"log/slog"

	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/ThreeDotsLabs/watermill/message/router/middleware"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
)

// setAside is the poison queue: it records in the log that a message was given
// up on, where owners see it.
type setAside struct {
	router *Router
	work   Work
}

func (q setAside) Publish(_ string, poisoned ...*message.Message) error {
	for _, msg := range poisoned {
		ctx, m := msg.Context(), logged(msg)
		report := msg.Metadata[middleware.ReasonForPoisonedKey]
		slog.ErrorContext(ctx, "setting a message aside", "worker", q.router.Role, "position", m.Position, "error", report)
		reason := cause(report)
		if e, err := m.Decode(); err == nil {
			if err := q.work.GiveUp(ctx, e, reason); err != nil {
				return err
			}
		}
		if _, err := q.router.Log.Append(ctx, events.Server, func(*lifecycle.State) (events.Data, error) {
			return &events.MessageSetAside{Worker: q.router.Role, Position: m.Position, Reason: reason}, nil
		}); err != nil {
			return err
		}
	}
	return nil
}

func (setAside) Close() error { return nil }
