package gateway

import (
	"encoding/json"
	"log/slog"
	"net/http"
	"reflect"
	"strconv"
	"strings"
	"time"

	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/app"
	"github.com/skillbus/skillbus/services/internal/telemetry"
)

type callerHandler func(http.ResponseWriter, *http.Request, app.Caller) error

// authenticated runs handle as the holder of the request's token.
func (gw gateway) authenticated(handle callerHandler) http.Handler {
	return unauthenticated(func(w http.ResponseWriter, r *http.Request) error {
		scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		if !strings.EqualFold(scheme, "Bearer") {
			return api.Refuse(api.Unauthenticated, "this needs a token: set SKILLBUS_TOKEN, or send the header Authorization: Bearer TOKEN")
		}
		return gw.withQuota(w, r, token, handle)
	})
}

// unauthenticated runs handle without a token, traces it, and writes its error.
func unauthenticated(handle func(http.ResponseWriter, *http.Request) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx := telemetry.Extract(r.Context(), propagation.HeaderCarrier(r.Header))
		ctx, span := telemetry.Start(ctx, r.Pattern, trace.WithSpanKind(trace.SpanKindServer))
		var err error
		defer func() { telemetry.End(span, err) }()
		r = r.WithContext(ctx)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		// net/http drains a small body even after a refusal, so that needs a deadline too.
		setReadTimeout(w, r, jsonTimeout)
		slog.DebugContext(ctx, "answering a request", "route", r.Pattern)
		if err = handle(w, r); err != nil {
			writeError(w, r, err)
		}
	})
}

// jsonHandler is a handler that knows the Go types of its JSON, which the OpenAPI
// document is checked against. body is nil if it takes none.
type jsonHandler struct {
	http.Handler
	body, answer reflect.Type
}

// jsonResponse authenticates a request, and writes the result of handle as JSON.
func jsonResponse[Answer any](gw gateway, handle func(*http.Request, app.Caller) (Answer, error)) jsonHandler {
	return jsonHandler{gw.authenticated(func(w http.ResponseWriter, r *http.Request, caller app.Caller) error {
		answer, err := handle(r, caller)
		return reply(w, answer, err)
	}), nil, reflect.TypeFor[Answer]()}
}

// jsonCall is like jsonResponse, and also decodes the request's body as JSON.
func jsonCall[Body, Answer any](gw gateway, handle func(*http.Request, app.Caller, Body) (Answer, error)) jsonHandler {
	return jsonHandler{gw.authenticated(func(w http.ResponseWriter, r *http.Request, caller app.Caller) error {
		body, err := decode[Body](w, r)
		if err != nil {
			return err
		}
		answer, err := handle(r, caller, body)
		return reply(w, answer, err)
	}), reflect.TypeFor[Body](), reflect.TypeFor[Answer]()}
}

// reply writes answer, unless there is an error to return instead.
func reply[Answer any](w http.ResponseWriter, answer Answer, err error) error {
	if err == nil {
		writeJSON(w, http.StatusOK, answer)
	}
	return err
}

func writeError(w http.ResponseWriter, r *http.Request, err error) {
	if api.CodeOf(err) == "" && r.Context().Err() == nil {
		slog.ErrorContext(r.Context(), "a request failed", "route", r.Pattern, "error", err)
	}
	refusal := api.RefusalOf(err)
	if refusal.Code == api.Unauthenticated {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	writeJSON(w, refusal.Code.HTTPStatus(), refusal)
}

func writeJSON[Body any](w http.ResponseWriter, status int, body Body) {
	w.Header().Set("Content-Type", "application/json")
	setWriteTimeout(w, transferTimeout)
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // Only a client that has left fails this.
}

// setWriteTimeout bounds how long the client may take to read what is written next.
func setWriteTimeout(w http.ResponseWriter, within time.Duration) {
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(within))
}

// param reads a query parameter, which is the zero value when absent.
func param[T any](r *http.Request, name string, parse func(string) (T, error)) (value T, err error) {
	if text := r.URL.Query().Get(name); text != "" {
		if value, err = parse(text); err != nil {
			return value, api.Refuse(api.Invalid, "the parameter %s cannot be %.80q; see /v1/openapi.yaml", name, text)
		}
	}
	return value, nil
}

func parsePosition(text string) (uint64, error) { return strconv.ParseUint(text, 10, 64) }
