// Package telemetry is what an operator sees of a process: one trace from a
// draft through every worker, metrics, and logs.
package telemetry

import (
	"context"
	"crypto/rand"
	"maps"
	"slices"
	"strings"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
	"go.opentelemetry.io/otel/trace/noop"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
)

const scope = "skillbus"

// tracer records nothing, and only hands the caller's trace on, unless
// ExportTraces finds somewhere to send spans.
var tracer trace.Tracer = noop.Tracer{}

// Start begins a span. The context it returns always names a trace.
func Start(ctx context.Context, name string, options ...trace.SpanStartOption) (context.Context, trace.Span) {
	ctx, span := tracer.Start(ctx, name, options...)
	if !span.SpanContext().IsValid() {
		ctx = trace.ContextWithSpanContext(ctx, newTrace())
	}
	return ctx, span
}

// newTrace is marked as sampled, or a process that exports nothing would
// silence those after it that do.
func newTrace() trace.SpanContext {
	ids := trace.SpanContextConfig{TraceFlags: trace.FlagsSampled}
	rand.Read(ids.TraceID[:])
	rand.Read(ids.SpanID[:])
	return trace.NewSpanContext(ids)
}

// End ends a span with the outcome of its work. A refusal is an answer rather
// than a fault, and its text may quote a draft, so only its code is kept.
func End(span trace.Span, err error) {
	if api.IsRefused(err) {
		span.SetAttributes(attribute.String("skillbus.refusal", string(api.CodeOf(err))))
	} else if err != nil {
		span.SetStatus(codes.Error, err.Error())
	}
	span.End()
}

// Inject writes ctx's trace into the headers of a message.
func Inject(ctx context.Context, headers propagation.TextMapCarrier) {
	propagation.TraceContext{}.Inject(ctx, headers)
}

// Extract continues the trace in the headers of a message.
func Extract(ctx context.Context, headers propagation.TextMapCarrier) context.Context {
	return propagation.TraceContext{}.Extract(ctx, headers)
}

// Appending begins the span in which an event is appended, and writes it into
// the event. If the event already names a trace, the span joins that one and
// links to ctx's.
func Appending(ctx context.Context, e *events.Event) trace.Span {
	var options []trace.SpanStartOption
	if e.TraceParent != "" {
		options = append(options, trace.WithLinks(trace.LinkFromContext(ctx)))
		ctx = Continue(ctx, *e)
	}
	ctx, span := Start(ctx, "append "+e.Data.Name(), options...)
	if span.IsRecording() {
		span.SetAttributes(attribute.String("cloudevents.event_id", e.ID), attribute.String("cloudevents.event_subject", e.Subject))
	}
	fields := propagation.MapCarrier{}
	Inject(ctx, fields)
	e.TraceParent, e.TraceState = fields["traceparent"], fields["tracestate"]
	return span
}

// Continue continues the trace that an event belongs to.
func Continue(ctx context.Context, e events.Event) context.Context {
	return Extract(ctx, propagation.MapCarrier{"traceparent": e.TraceParent, "tracestate": e.TraceState})
}

// NATSHeader carries a trace in a NATS message. NATS keeps the case of a
// header's name, and clients differ in which they send.
type NATSHeader map[string][]string

// Get implements propagation.TextMapCarrier.
func (h NATSHeader) Get(key string) string {
	for name, values := range h {
		if strings.EqualFold(name, key) && len(values) > 0 {
			return values[0]
		}
	}
	return ""
}

// Set implements propagation.TextMapCarrier.
func (h NATSHeader) Set(key, value string) { h[key] = []string{value} }

// Keys implements propagation.TextMapCarrier.
func (h NATSHeader) Keys() []string { return slices.Collect(maps.Keys(h)) }
