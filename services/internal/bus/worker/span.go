package worker

import (
	"context"
	"errors"
	"log/slog"
	"strings"

	"github.com/ThreeDotsLabs/watermill/message"

	"github.com/skillbus/skillbus/services/internal/telemetry"
)

// inSpan handles msg in a span. The message keeps it, so that whatever
// middleware makes of a failure is logged in the same trace.
func (r *Router) inSpan(ctx context.Context, msg *message.Message, name string, handle func(context.Context) error) error {
	ctx, span := telemetry.Start(ctx, r.Role+" "+name)
	msg.SetContext(ctx)
	defer telemetry.StartTask(r.Role, telemetry.SlowStuckAfter).End(nil)
	err := errPanicked
	defer func() { telemetry.End(span, err) }()
	slog.DebugContext(ctx, "handling a message", "worker", r.Role, "subject", msg.Metadata[subjectKey])
	err = handle(ctx)
	return err
}

var errPanicked = errors.New("the handler panicked")

// cause is a failure's report without the stack that follows a panic.
func cause(report string) string {
	cause, _, _ := strings.Cut(report, ", stacktrace: \n")
	return cause
}
