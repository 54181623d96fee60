package telemetry

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"

	"github.com/go-logr/logr"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/trace"
)

// LogTo makes slog write to w, as SKILLBUS_LOG_FORMAT and SKILLBUS_LOG_LEVEL say.
func LogTo(w io.Writer) error {
	var level slog.Level
	if name := cmp.Or(setting("SKILLBUS_LOG_LEVEL"), "info"); level.UnmarshalText([]byte(name)) != nil {
		return fmt.Errorf("SKILLBUS_LOG_LEVEL is %q; use debug, info, warn or error", name)
	}
	var lines slog.Handler
	switch format := setting("SKILLBUS_LOG_FORMAT"); format {
	case "", "text":
		lines = slog.NewTextHandler(w, &slog.HandlerOptions{Level: level})
	case "json":
		lines = slog.NewJSONHandler(w, &slog.HandlerOptions{Level: level})
	default:
		return fmt.Errorf("SKILLBUS_LOG_FORMAT is %q; use text or json", format)
	}
	slog.SetDefault(slog.New(traceHandler{lines}))
	otel.SetLogger(logr.FromSlogHandler(otelLog{lines}))
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { slog.Warn("telemetry was not exported", "error", err) }))
	return nil
}

// traceHandler adds to each line the trace that it was written in.
type traceHandler struct{ slog.Handler }

func (h traceHandler) Handle(ctx context.Context, r slog.Record) error {
	if span := trace.SpanContextFromContext(ctx); span.IsValid() {
		r = r.Clone()
		r.AddAttrs(slog.String("trace_id", span.TraceID().String()), slog.String("span_id", span.SpanID().String()))
	}
	return h.Handler.Handle(ctx, r)
}

func (h traceHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return traceHandler{h.Handler.WithAttrs(attrs)}
}
func (h traceHandler) WithGroup(name string) slog.Handler {
	return traceHandler{h.Handler.WithGroup(name)}
}

// otelLog passes on OpenTelemetry's complaints without their details, which
// quote variables that hold the collector's credentials.
type otelLog struct{ slog.Handler }

func (otelLog) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelError }

func (h otelLog) Handle(ctx context.Context, r slog.Record) error {
	return h.Handler.Handle(ctx, slog.NewRecord(r.Time, r.Level, "OpenTelemetry failed to "+r.Message+"; check the OTEL_* variables", r.PC))
}
