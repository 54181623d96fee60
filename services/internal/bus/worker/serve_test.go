package worker_test

import (
	"context"
	"errors"
	"testing"

	"github.com/nats-io/nats.go"
	"go.opentelemetry.io/otel/trace"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/bus/worker"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

var (
	echo = bus.Command[string, string]{Subject: "skillbus.commands.echo", Role: "echo"}
)

func serve(b *testenv.Harness, handle func(context.Context, lifecycle.Principal, string) (string, error)) (stop func()) {
	return b.Start(echo.Role, func(r *worker.Router) error {
		worker.Serve(r, echo, handle)
		return nil
	})
}

func TestEveryRequestIsAnswered(t *testing.T) {
	t.Parallel()
	b := testenv.NewHarness(t)
	serve(b, func(_ context.Context, by lifecycle.Principal, request string) (string, error) {
		switch request {
		case "panic":
			panic("oh no")
		case "fail":
			return "", errors.New("out of ink")
		case "refuse":
			return "", api.Refuse(api.Conflict, "not now")
		}
		return request + " " + string(by.Role), nil
	})
	for request, want := range map[string]api.Refusal{
		"panic":  {Code: api.Unavailable, Message: `the echo failed: panic occurred: "oh no"`},
		"fail":   {Code: api.Unavailable, Message: "the echo failed: out of ink"},
		"refuse": {Code: api.Conflict, Message: "not now"},
	} {
		if _, err := echo.Ask(t.Context(), b.Bus, b.Agent, request); api.CodeOf(err) != want.Code || err.Error() != want.Message {
			t.Errorf("%s: got %v, want %+v", request, err, want)
		}
	}
	if _, err := echo.Ask(t.Context(), b.Bus, "stranger", "hello"); api.CodeOf(err) != api.Unauthenticated {
		t.Errorf("a token that the log lacks got %v", err)
	}
	if reply, err := echo.Ask(t.Context(), b.Bus, b.Agent, "hello"); reply != "hello agent" {
		t.Errorf("afterwards got %q, %v", reply, err)
	}
}

func TestRequestJoinsItsSendersTrace(t *testing.T) {
	t.Parallel()
	b := testenv.NewHarness(t)
	serve(b, func(ctx context.Context, _ lifecycle.Principal, _ string) (string, error) {
		return trace.SpanContextFromContext(ctx).TraceID().String(), nil
	})
	const id = "0af7651916cd43dd8448eb211c80319c"
	for _, header := range []string{"traceparent", "Traceparent"} {
		reply := testenv.Must(b.Bus.Conn.RequestMsgWithContext(t.Context(), &nats.Msg{
			Subject: echo.Subject + "." + b.Agent, Data: []byte(`""`), Header: nats.Header{header: {"00-" + id + "-b7ad6b7169203331-01"}},
		}))(t)
		if string(reply.Data) != `"`+id+`"` {
			t.Errorf("%s: handled in trace %s", header, reply.Data)
		}
	}
}

func TestStoppingFinishesTheRequestsInHand(t *testing.T) {
	t.Parallel()
	b := testenv.NewHarness(t)
	started, release := make(chan struct{}), make(chan struct{})
	stop := serve(b, func(ctx context.Context, _ lifecycle.Principal, request string) (string, error) {
		if request == "slow" {
			close(started)
			<-release
		}
		return request, ctx.Err()
	})
	answered := make(chan error)
	go func() {
		_, err := echo.Ask(t.Context(), b.Bus, b.Agent, "slow")
		answered <- err
	}()
	<-started
	go stop()
	testenv.Eventually(t, "the worker to stop listening", func() bool {
		_, err := b.Bus.Conn.RequestWithContext(t.Context(), echo.Subject+"."+b.Agent, []byte(`""`))
		return errors.Is(err, nats.ErrNoResponders)
	})
	close(release)
	if err := <-answered; err != nil {
		t.Error(err)
	}
}
