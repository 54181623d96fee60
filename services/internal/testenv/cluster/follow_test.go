package main

import (
	"fmt"
	"net/http/httptest"
	"slices"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

const followed = "up/followed"

// upstream is a followed source with one skill, which changes just before each fault.
type upstream struct {
	*testenv.Repository
	digest string
}

func (u *upstream) commit() {
	b := testenv.Skill("followed", "", fmt.Sprintf("Count to %d.", time.Now().UnixMilli()))
	u.Put("followed", b)
	u.Commit()
	u.digest = b.Digest()
}

func (r *run) follow() {
	r.upstream.Repository = testenv.NewRepository(r.t)
	r.upstream.commit()
	git := httptest.NewServer(r.upstream.Handler())
	r.t.Cleanup(git.Close)
	gateway := r.cluster.Gateway(r.t, 0)
	request := api.SourceRequest{Scope: "up", Repository: events.Repository{URL: git.URL + "/.git"}, FollowSeconds: new(int64(1))}
	testenv.Must(gateway.Owner().AddSource(r.t.Context(), request))(r.t)
	testenv.Must(gateway.Owner().Source(r.t.Context(), "up", true))(r.t)
	gateway.Approve(followed)
}

// verifyFollowing checks that the last commit has passed, and that each update was
// approved once and listed in one digest.
func (r *run) verifyFollowing() {
	var approved, listed []string
	testenv.Eventually(r.t, "the last commit to pass by rule, and its digest", func() bool {
		approved, listed = nil, nil
		for _, e := range r.cluster.Gateway(r.t, 0).Events("") {
			switch data := e.Data.(type) {
			case *events.SkillApproved:
				if data.Rule != nil {
					approved = append(approved, data.Digest)
				}
			case *events.UpdatesApproved:
				for _, update := range data.Updates {
					listed = append(listed, update.Digest)
				}
			}
		}
		return slices.Contains(listed, r.upstream.digest)
	})
	if distinct := slices.Compact(slices.Sorted(slices.Values(approved))); len(distinct) != len(approved) || !slices.Equal(approved, listed) {
		r.t.Errorf("the rule approved %v, and the digests list %v", approved, listed)
	}
}
