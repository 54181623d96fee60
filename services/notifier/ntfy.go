package notifier

import (
	"context"
	"errors"
	"mime"
	"net/http"
	"net/url"
	"strings"
)

// ntfyLimit is under the 4,096 bytes at which ntfy makes a message an
// attachment, with room for the title and link in a 4,000-byte push.
const ntfyLimit = 3000

// ntfy publishes plain text to a topic, with an access token if there is one.
func ntfy(address *url.URL, token string) (sendFunc, error) {
	if strings.Trim(address.Path, "/") == "" {
		return nil, errors.New("the address must end in the topic, such as https://ntfy.sh/my-topic")
	}
	address.Path = strings.TrimRight(address.Path, "/")
	return func(ctx context.Context, m message) error {
		header := http.Header{
			"Content-Type": {"text/plain; charset=utf-8"},
			"Title":        {mime.BEncoding.Encode("utf-8", m.title)},
			"Click":        {m.link},
		}
		if token != "" {
			header.Set("Authorization", "Bearer "+token)
		}
		return post(ctx, address, header, []byte(m.bodyAndOutput(ntfyLimit)), attemptTimeout)
	}, nil
}
