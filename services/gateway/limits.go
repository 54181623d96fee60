package gateway

import (
	"context"
	"net/http"
	"sync"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/app"
	"github.com/skillbus/skillbus/services/internal/bus"
)

const (
	// requestsPerToken bounds the connections that one token's waits can hold.
	requestsPerToken = 256
	// costlyPerToken is under largeUploadsAtOnce, so that no token holds every place.
	costlyPerToken = 2
)

// share is what one token has of the server.
type share struct{ requests, costly chan struct{} }

// shares holds one for each token's name. Like memory and sockets, they are the
// whole process's.
var shares sync.Map

func shareOf(name string) *share {
	s, ok := shares.Load(name)
	if !ok {
		s, _ = shares.LoadOrStore(name, &share{make(chan struct{}, requestsPerToken), make(chan struct{}, costlyPerToken)})
	}
	return s.(*share)
}

// withinShare serves a request out of its token's share, so that a flood or a
// stalled client holds up that token alone. A costly request waits for its turn,
// and is then served as whoever the token is by that time.
func (gw gateway) withinShare(w http.ResponseWriter, r *http.Request, token string, serve func(app.Caller) error) error {
	c, err := gw.gate.Authenticate(r.Context(), token)
	if err != nil {
		return err
	}
	own := shareOf(c.Name)
	select {
	case own.requests <- struct{}{}:
		defer func() { <-own.requests }()
	default:
		w.Header().Set("Connection", "close")
		return api.Refuse(api.Unavailable, "%s has %d requests unanswered, which is the limit; wait for some, or give each client its own token", c.Name, requestsPerToken)
	}
	if err := resolveName(r, c); err != nil {
		return err
	}
	costly, large := cost(r, c)
	if !costly {
		return serve(c)
	}
	queues := []chan struct{}{own.costly}
	if large && c.Role != api.Owner {
		queues = append(queues, gw.largeUploads)
	}
	allowBody(w, r, transferTimeout+jsonTimeout)
	waiting, cancel := context.WithTimeout(r.Context(), transferTimeout)
	defer cancel()
	for _, queue := range queues {
		select {
		case queue <- struct{}{}:
			defer func() { <-queue }()
		case <-waiting.Done():
			return api.Refuse(api.Unavailable, "this request waited %v behind other large ones; try again, with fewer at once", transferTimeout)
		}
	}
	if c, err = gw.gate.Authenticate(r.Context(), token); err != nil {
		return err
	}
	// Time for the body, the work and the answer.
	allowAnswer(w, 3*transferTimeout)
	return serve(c)
}

// cost says whether a request may take much time or memory, and whether it is
// known to hold a large skill.
func cost(r *http.Request, c app.Caller) (costly, large bool) {
	name, query := r.PathValue("name"), r.URL.Query()
	switch r.Pattern {
	case "POST /v1/drafts":
		large = r.ContentLength < 0 || r.ContentLength > bus.MaxInline && r.ContentLength <= skill.MaxArchiveSize
		return large, large
	case "GET /v1/skills/{name}/archive":
		large = c.ArchiveSize(name, query.Get("digest")) > bus.MaxInline
		return large, large
	case "GET /v1/skills/{name}/diff":
		return true, c.ArchiveSize(name, query.Get("to")) > bus.MaxInline
	case "POST /mcp":
		return true, false
	}
	return false, false
}
