package gateway

import (
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/skillbus/skillbus/services/internal/testenv"
)

func TestOldestIdleConnectionIsClosed(t *testing.T) {
	t.Parallel()
	web := httptest.NewUnstartedServer(http.NotFoundHandler())
	web.Config.ConnState = newIdleConns(3).track
	web.Start()
	defer web.Close()
	var quiet []net.Conn
	for range 3 {
		conn := testenv.Must(net.Dial("tcp", web.Listener.Addr().String()))(t)
		defer conn.Close()
		quiet = append(quiet, conn)
	}
	res, err := web.Client().Get(web.URL)
	if err != nil {
		t.Fatal(err)
	}
	defer res.Body.Close()
	if _, err := quiet[0].Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
		t.Errorf("the oldest connection gave %v, want it closed", err)
	}
}
