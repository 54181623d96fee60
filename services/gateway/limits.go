package gateway

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/app"
	"github.com/skillbus/skillbus/services/internal/bus"
)

const (
	// maxLargeTransfers bounds the disk and the processor time that skills of up to
	// 50 MiB take on their way from and to agents.
	maxLargeTransfers = 4
	transferTimeout   = 2 * time.Minute
	// maxRequestsPerToken bounds the connections that one token's waits can hold.
	maxRequestsPerToken = 256
	// maxCostlyPerToken is under maxLargeTransfers, so that no token holds every slot.
	maxCostlyPerToken = 2
)

// quota holds the semaphores that limit one token's requests.
type quota struct{ requests, costly chan struct{} }

// quotas maps a token's name to its quota. It is global because the memory and
// sockets that it protects belong to the process.
var quotas sync.Map

func quotaOf(name string) quota {
	stored, known := quotas.Load(name)
	if !known {
		stored, _ = quotas.LoadOrStore(name, quota{make(chan struct{}, maxRequestsPerToken), make(chan struct{}, maxCostlyPerToken)})
	}
	return stored.(quota)
}

// withQuota serves a request within its token's quota, so that a flood or a
// stalled client holds up that token alone. Its frame is on the stack of every
// held request, so the work is done in others.
func (gw gateway) withQuota(w http.ResponseWriter, r *http.Request, token string, handle callerHandler) error {
	c, tokenQuota, err := gw.admit(w, r, token)
	if err != nil {
		return err
	}
	defer func() { <-tokenQuota.requests }()
	if err := resolveName(r, *c); err != nil {
		return err
	}
	if costly, large := cost(r, *c); costly {
		return gw.queued(w, r, token, tokenQuota, large && c.Role != api.Owner, handle)
	}
	return handle(w, r, *c)
}

// admit authenticates a request, and counts it among its token's requests.
func (gw gateway) admit(w http.ResponseWriter, r *http.Request, token string) (*app.Caller, quota, error) {
	c, err := gw.gate.Authenticate(r.Context(), token)
	if err != nil {
		return nil, quota{}, err
	}
	tokenQuota := quotaOf(c.Name)
	select {
	case tokenQuota.requests <- struct{}{}:
		return &c, tokenQuota, nil
	default:
		w.Header().Set("Connection", "close")
		return nil, quota{}, api.Refuse(api.Unavailable, "%s has %d requests unanswered, which is the limit; wait for some, "+
			"or give each client its own token", c.Name, maxRequestsPerToken)
	}
}

// queued has a costly request wait in a queue, and authenticates it again afterwards
// in case the token was revoked meanwhile.
func (gw gateway) queued(w http.ResponseWriter, r *http.Request, token string, tokenQuota quota, large bool, handle callerHandler) error {
	queues := []chan struct{}{tokenQuota.costly}
	if large {
		queues = append(queues, gw.largeTransfers)
	}
	setReadTimeout(w, r, transferTimeout+jsonTimeout)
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
	c, err := gw.gate.Authenticate(r.Context(), token)
	if err != nil {
		return err
	}
	// Time for the body, the work and the answer.
	setWriteTimeout(w, 3*transferTimeout)
	return handle(w, r, c)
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
