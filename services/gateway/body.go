package gateway

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"mime"
	"net/http"
	"time"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
)

// maxJSONValues is far more than a skill's files and frontmatter can hold.
const maxJSONValues = 50_000

// requestBody fails with a refusal if it is too large, has too many JSON values, or
// comes too slowly.
type requestBody struct {
	w       http.ResponseWriter
	r       *http.Request
	limited io.Reader
	limit   int64
	timeout time.Duration
	// values is nil unless the body is JSON.
	values *valueCounter
	err    error
}

func openBody(w http.ResponseWriter, r *http.Request, limit int64, timeout time.Duration) (*requestBody, error) {
	b := &requestBody{w: w, r: r, limited: http.MaxBytesReader(w, r.Body, limit), limit: limit, timeout: timeout}
	if r.ContentLength > limit {
		return nil, b.tooLarge()
	}
	if mediaType(r) == "application/json" {
		b.values = &valueCounter{}
	}
	setReadTimeout(w, r, timeout)
	return b, nil
}

// readBody returns the whole of what openBody gives.
func readBody(w http.ResponseWriter, r *http.Request, limit int64, timeout time.Duration) ([]byte, error) {
	body, err := openBody(w, r, limit, timeout)
	if err != nil {
		return nil, err
	}
	data := bytes.NewBuffer(make([]byte, 0, r.ContentLength+bytes.MinRead+1))
	_, err = data.ReadFrom(body)
	return data.Bytes(), err
}

// maxSize is the body's size, or its limit if the client did not say.
func (b *requestBody) maxSize() int64 {
	if b.r.ContentLength < 0 {
		return b.limit
	}
	return b.r.ContentLength
}

func (b *requestBody) Read(p []byte) (n int, err error) {
	if b.err != nil {
		return 0, b.err
	}
	n, err = b.limited.Read(p)
	if b.values != nil {
		b.values.add(p[:n])
	}
	switch {
	case err == nil:
	case errors.As(err, new(*http.MaxBytesError)):
		b.err = b.tooLarge()
	case !errors.Is(err, io.EOF):
		b.err = api.Refuse(api.Invalid, "the body did not arrive whole within %v: %v", b.timeout, err)
	case b.values != nil && b.values.count > maxJSONValues:
		b.err = api.Refuse(api.OverLimit, "the body holds more than %d JSON values; a skill may have %d files", maxJSONValues, skill.MaxFiles)
	default:
		// Left in place, the deadline would also end a long wait for the answer.
		_ = http.NewResponseController(b.w).SetReadDeadline(time.Time{})
		b.err = io.EOF
	}
	return n, b.err
}

func (b *requestBody) tooLarge() error {
	return api.Refuse(api.OverLimit, "the body is larger than the %d bytes that %s takes; a skill may hold 50 MiB", b.limit, b.r.Pattern)
}

// valueCounter counts JSON's values without decoding them, which for many small
// ones would take a hundred times their size.
type valueCounter struct {
	count           int
	quoted, escaped bool
}

func (c *valueCounter) add(text []byte) {
	for _, b := range text {
		switch {
		case c.escaped:
			c.escaped = false
		case b == '"':
			c.quoted = !c.quoted
		case b == '\\':
			c.escaped = true
		case !c.quoted && (b == ',' || b == '[' || b == '{'):
			c.count++
		}
	}
}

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
