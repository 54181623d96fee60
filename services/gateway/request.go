package gateway

import (
	"bytes"
	"encoding/json"
	"errors"
	"mime"
	"net/http"
	"strconv"
	"time"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
)

const (
	maxJSONBody = 256 << 10
	jsonTimeout = 15 * time.Second
	// maxJSONValues is far more than a skill's files and frontmatter can hold.
	maxJSONValues = 50_000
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

// readBody refuses a body that is too large, has too many JSON values, or comes too slowly.
func readBody(w http.ResponseWriter, r *http.Request, limit int64, timeout time.Duration) ([]byte, error) {
	tooLarge := api.Refuse(api.OverLimit, "the body is larger than the %d bytes that %s takes; a skill may hold 50 MiB", limit, r.Pattern)
	if r.ContentLength > limit {
		return nil, tooLarge
	}
	setReadTimeout(w, r, timeout)
	body := bytes.NewBuffer(make([]byte, 0, r.ContentLength+bytes.MinRead+1))
	if _, err := body.ReadFrom(http.MaxBytesReader(w, r.Body, limit)); errors.As(err, new(*http.MaxBytesError)) {
		return nil, tooLarge
	} else if err != nil {
		return nil, api.Refuse(api.Invalid, "the body did not arrive whole within %v: %v", timeout, err)
	}
	// Left in place, the deadline would also end a long wait for the answer.
	_ = http.NewResponseController(w).SetReadDeadline(time.Time{})
	if mediaType(r) == "application/json" {
		return body.Bytes(), checkValueCount(body.Bytes())
	}
	return body.Bytes(), nil
}

// setReadTimeout bounds how long the client may take to send its body, if it has one.
func setReadTimeout(w http.ResponseWriter, r *http.Request, within time.Duration) {
	if r.ContentLength != 0 {
		_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(within))
	}
}

// checkValueCount refuses JSON of so many small values that decoding it would take a
// hundred times its size. It counts without decoding.
func checkValueCount(body []byte) error {
	values, quoted := 0, false
	for i := 0; i < len(body); i++ {
		switch b := body[i]; {
		case b == '"':
			quoted = !quoted
		case b == '\\':
			i++
		case !quoted && (b == ',' || b == '[' || b == '{'):
			values++
			if values > maxJSONValues {
				return api.Refuse(api.OverLimit, "the body holds more than %d JSON values; a skill may have %d files", maxJSONValues, skill.MaxFiles)
			}
		}
	}
	return nil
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
