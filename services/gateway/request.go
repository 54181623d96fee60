package gateway

import (
	"bytes"
	"encoding/json"
	"mime"
	"net/http"
	"strconv"
	"time"

	"github.com/skillbus/skillbus/pkg/api"
)

const (
	maxJSONBody = 256 << 10
	jsonTimeout = 15 * time.Second
)

func decode[Body any](w http.ResponseWriter, r *http.Request) (body Body, err error) {
	limit := int64(maxJSONBody)
	if r.Pattern == reportRoute {
		limit = api.MaxReportSize
	}
	data, err := readBody(w, r, limit, jsonTimeout)
	if err != nil {
		return body, err
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&body); err != nil {
		return body, api.Refuse(api.Invalid, "the body is not the JSON that %s takes: %v", r.Pattern, err)
	}
	return body, nil
}

// setReadTimeout bounds how long the client may take to send its body, if it has one.
func setReadTimeout(w http.ResponseWriter, r *http.Request, within time.Duration) {
	if r.ContentLength != 0 {
		_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(within))
	}
}

func mediaType(r *http.Request) string {
	name, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	return name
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
