package natsapi_test

import (
	"errors"
	"testing"

	"github.com/nats-io/nats.go"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

func TestOneTokenCannotTakeEveryConnection(t *testing.T) {
	t.Parallel()
	s := testenv.Serve(t, testenv.Options{})
	token := s.NewToken("leaky", api.Agent, skill.Public)
	connect := func() (*nats.Conn, error) { return s.ConnectNATS("leaky", token) }
	var last *nats.Conn
	for range 100 {
		last = testenv.Must(connect())(t)
	}
	if _, err := connect(); !errors.Is(err, nats.ErrAuthorization) {
		t.Errorf("one connection too many: %v", err)
	}
	if got := send(connectAs(s, "other", api.Agent), "other", draft("meanwhile")); got.Name != "meanwhile" {
		t.Errorf("another agent was answered with %+v", got)
	}
	last.Close()
	testenv.Eventually(t, "the place to be free again", func() bool {
		_, err := connect()
		return err == nil
	})
}
