package gateway

import (
	"math"
	"net"
	"net/http"

	lru "github.com/hashicorp/golang-lru/v2"
)

// maxQuietConnections leaves file descriptors for the connections that do
// something, even under a limit of 1,024.
const maxQuietConnections = 512

// quietConnections closes the connection that has been quiet longest once there
// are too many. Opening one needs no token, so a pile of them could otherwise
// keep an owner out.
type quietConnections struct {
	limit int
	byAge *lru.Cache[net.Conn, struct{}]
}

func newQuietConnections(limit int) quietConnections {
	// The cache itself must never evict, since that would close nothing.
	byAge, _ := lru.New[net.Conn, struct{}](math.MaxInt32)
	return quietConnections{limit, byAge}
}

func (q quietConnections) track(conn net.Conn, state http.ConnState) {
	if state != http.StateNew && state != http.StateIdle {
		q.byAge.Remove(conn)
		return
	}
	q.byAge.Add(conn, struct{}{})
	if q.byAge.Len() > q.limit {
		if oldest, _, ok := q.byAge.RemoveOldest(); ok {
			go oldest.Close() // Closing TLS writes, and may have to wait.
		}
	}
}
