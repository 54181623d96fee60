package gateway

import (
	"encoding/json"
	"log/slog"
	"net/http"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/app"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
)

func verify(w http.ResponseWriter, r *http.Request, c app.Caller) error {
	verification, err := c.Verify(r.Context())
	if err != nil {
		return err
	}
	return json.NewEncoder(w).Encode(verification)
}

func backup(w http.ResponseWriter, r *http.Request, c app.Caller) error {
	return c.Backup(r.Context(), w)
}

// streaming sends the status at once, since reading a large store takes
// longer than clients wait for one. A failure then breaks the connection.
func (gw gateway) streaming(action lifecycle.Action, contentType string, handle callerHandler) http.Handler {
	return gw.authenticated(func(w http.ResponseWriter, r *http.Request, c app.Caller) error {
		if err := c.Authorize(action, lifecycle.Target{}); err != nil {
			return err
		}
		w.Header().Set("Content-Type", contentType)
		_ = http.NewResponseController(w).Flush()
		if err := handle(w, r, c); err != nil {
			slog.ErrorContext(r.Context(), "the store was not read to its end", "route", r.Pattern, "error", err)
			panic(http.ErrAbortHandler)
		}
		return nil
	})
}

func resume(r *http.Request, c app.Caller) (api.Resumption, error) {
	held := c.IsHeld()
	return api.Resumption{Lifted: held}, c.Resume(r.Context())
}

func health(r *http.Request, c app.Caller) (api.Health, error) {
	return c.Health(r.Context())
}
