package bus

import (
	"context"

	"github.com/nats-io/nats.go"
)

const pagesSubject = "skillbus.commands.pages"

// AnnouncePages tells other processes where this gateway's pages are, until the
// bus closes.
func AnnouncePages(b *Bus, url string) error {
	if _, err := b.Conn.Subscribe(pagesSubject, func(ask *nats.Msg) { _ = ask.Respond([]byte(url)) }); err != nil {
		return err
	}
	return b.Conn.Flush()
}

// FindPages returns the address of a live gateway's pages, or "" if none answers.
func FindPages(ctx context.Context, b *Bus) string {
	ctx, cancel := context.WithTimeout(ctx, absentAfter)
	defer cancel()
	answer, err := b.Conn.RequestWithContext(ctx, pagesSubject, nil)
	if err != nil {
		return ""
	}
	return string(answer.Data)
}
