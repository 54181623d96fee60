package bus

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding"
	"encoding/json"
	"errors"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/nats-io/nats.go"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/telemetry"
)

// RefusalHeader marks a reply that is an api.Refusal, and holds its code.
const RefusalHeader = "Skillbus-Refusal"

// Every attempt at a request has the same ID, and its own deadline in RFC 3339.
const (
	IDHeader       = "Skillbus-Request"
	DeadlineHeader = "Skillbus-Deadline"
)

const (
	// commandTimeout is how soon a request is sent again, in case its worker
	// was killed.
	commandTimeout = 8 * time.Second
	maxAttempts    = 4
	// workerStartTimeout is how long a worker that is not listening may take to start.
	workerStartTimeout = 5 * time.Second
)

// Command is one kind of request. Every one is safe to repeat.
type Command[Request, Reply any] struct {
	Subject string
	// Role is the worker that answers.
	Role string
}

// Ask sends a request with the rights of a credential, and waits for the reply.
func (c Command[Request, Reply]) Ask(ctx context.Context, b *Bus, credential string, request Request) (Reply, error) {
	return c.AskWithin(ctx, cmp.Or(b.CommandTimeout, commandTimeout), b, credential, request)
}

// AskWithin is Ask for a worker that may take timeout to answer.
func (c Command[Request, Reply]) AskWithin(
	ctx context.Context, timeout time.Duration, b *Bus, credential string, request Request,
) (reply Reply, err error) {
	msg := nats.NewMsg(c.Subject + "." + credential)
	msg.Header.Set(IDHeader, rand.Text())
	telemetry.Inject(ctx, telemetry.NATSHeader(msg.Header))
	if binary, ok := any(request).(encoding.BinaryMarshaler); ok {
		msg.Data, err = binary.MarshalBinary()
	} else {
		msg.Data, err = json.Marshal(request)
	}
	if err != nil {
		return reply, err
	}
	answer, err := c.send(ctx, timeout, b, msg)
	if err != nil {
		return reply, err
	}
	if answer.Header.Get(RefusalHeader) == "" {
		err = json.Unmarshal(answer.Data, &reply)
		return reply, err
	}
	refusal := new(api.Refusal)
	if err := json.Unmarshal(answer.Data, refusal); err != nil {
		return reply, err
	}
	return reply, refusal
}

func (c Command[Request, Reply]) send(ctx context.Context, timeout time.Duration, b *Bus, msg *nats.Msg) (answer *nats.Msg, err error) {
	for range maxAttempts {
		answer, err = backoff.Retry(ctx, func() (*nats.Msg, error) {
			deadline := time.Now().Add(timeout)
			msg.Header.Set(DeadlineHeader, deadline.UTC().Format(time.RFC3339Nano))
			ctx, cancel := context.WithDeadline(ctx, deadline)
			defer cancel()
			answer, err := b.Conn.RequestMsgWithContext(ctx, msg)
			if err != nil && !errors.Is(err, nats.ErrNoResponders) {
				// A lost connection ends the wait early, but a worker may have the
				// request, and will act on it until its deadline.
				<-ctx.Done()
			}
			return answer, err
		}, backoff.WithBackOff(backoff.NewConstantBackOff(100*time.Millisecond)), backoff.WithMaxElapsedTime(workerStartTimeout))
		switch {
		case err == nil || ctx.Err() != nil:
			return answer, err
		case errors.Is(err, nats.ErrNoResponders):
			return nil, api.Refuse(api.Unavailable, "no %s is running; start one with: skillbus serve --only %[1]s", c.Role)
		}
	}
	return nil, api.Refuse(api.Unavailable, "the %s did not answer (%v), and may or may not have acted; it is safe to try again", c.Role, err)
}

// Decode reads the body of a request.
func Decode[Request any](body []byte) (request Request, err error) {
	if binary, ok := any(&request).(encoding.BinaryUnmarshaler); ok {
		err = binary.UnmarshalBinary(body)
	} else {
		err = json.Unmarshal(body, &request)
	}
	if err != nil {
		return request, api.Refuse(api.Invalid, "the request cannot be read: %v", err)
	}
	return request, nil
}

// Respond answers a request, if its sender wants an answer.
func Respond[Reply any](request *nats.Msg, reply Reply) error {
	data, err := json.Marshal(reply)
	if err != nil {
		return err
	}
	if request.Reply == "" {
		return nil
	}
	return request.Respond(data)
}

// Refuse answers a request with err. If that is lost, the sender asks again.
func Refuse(request *nats.Msg, err error) {
	refusal := api.RefusalOf(err)
	data, _ := json.Marshal(refusal)
	_ = request.RespondMsg(&nats.Msg{Header: nats.Header{RefusalHeader: {string(refusal.Code)}}, Data: data})
}
