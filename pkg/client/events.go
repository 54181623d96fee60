package client

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"
	"strconv"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
)

// Events yields the log in order, from just after the given position; 0 is the
// start. With follow it then waits for more until ctx ends or the connection
// breaks. An error is the last thing yielded; call again with the Position of
// the last event to carry on. A kind from a later release has an
// *events.Unknown as its Data.
func (c *Client) Events(ctx context.Context, after uint64, follow bool) iter.Seq2[events.Event, error] {
	return func(yield func(events.Event, error) bool) {
		body, err := c.send(ctx, request{
			method: http.MethodGet,
			path:   "/v1/events",
			query:  params("after", strconv.FormatUint(after, 10), "follow", strconv.FormatBool(follow)),
		})
		if err != nil {
			yield(events.Event{}, err)
			return
		}
		defer body.Close()
		for lines := bufio.NewReaderSize(body, 64<<10); ; {
			line, err := lines.ReadBytes('\n')
			if errors.Is(err, io.EOF) && !follow {
				return
			}
			if err != nil {
				yield(events.Event{}, fmt.Errorf("the events from %s broke off: %w", c.url, err))
				return
			}
			e, err := events.DecodeAnyKind(line)
			if !yield(e, err) || err != nil {
				return
			}
		}
	}
}

// Activity returns one page of who did what, newest first.
func (c *Client) Activity(ctx context.Context, q api.ActivityQuery) (api.ActivityPage, error) {
	return get[api.ActivityPage](ctx, c, "/v1/activity", params(
		"by", q.By, "skill", q.Skill, "from", q.From, "to", q.To, "before", strconv.FormatUint(q.Before, 10), "limit", strconv.Itoa(q.Limit)))
}

// ExportActivity streams all that q selects, oldest first, and the caller closes
// it. Reading fails if the server cannot finish.
func (c *Client) ExportActivity(ctx context.Context, q api.ActivityQuery, format api.ExportFormat) (io.ReadCloser, error) {
	query := params("by", q.By, "skill", q.Skill, "from", q.From, "to", q.To, "format", string(format))
	return c.send(ctx, request{method: http.MethodGet, path: "/v1/activity/export", query: query})
}
