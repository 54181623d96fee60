package worker

import (
	"context"
	"sync"

	"github.com/ThreeDotsLabs/watermill/message"
)

// A source hands its next message to the router and waits until it is settled.
// It returns an error once it has no more.
type source func(router chan<- *message.Message) error

// subscriber is a Watermill subscriber that has a fixed number of messages in
// hand. It stands in for watermill-nats, whose subscribers do not stop cleanly
// under load.
type subscriber struct {
	parallel int
	// open starts a source, which runs dry soon after ctx ends.
	open func(ctx context.Context, subject string) (source, error)
	fail func(error)
}

func (s subscriber) Subscribe(ctx context.Context, subject string) (<-chan *message.Message, error) {
	next, err := s.open(ctx, subject)
	if err != nil {
		return nil, err
	}
	router := make(chan *message.Message)
	var hands sync.WaitGroup
	for range s.parallel {
		hands.Go(func() {
			for {
				if err := next(router); err != nil {
					s.fail(err)
					return
				}
			}
		})
	}
	go func() {
		hands.Wait()
		close(router)
	}()
	return router, nil
}

func (subscriber) Close() error { return nil }

func (r *Router) add(subject string, parallel int, open func(context.Context, string) (source, error), handle message.NoPublishHandlerFunc, middleware ...message.HandlerMiddleware) {
	from := subscriber{parallel: parallel, open: open, fail: func(err error) { r.fail(err) }}
	r.router.AddConsumerHandler(subject, subject, from, handle).AddMiddleware(middleware...)
}
