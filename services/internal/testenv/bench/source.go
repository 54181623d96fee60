package main

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

const sourceSkills = 1000

// firstPull times source add against what it replaces. Both fetch over HTTP, and
// wait for the scans.
func (b bench) firstPull(nodes int) {
	drafts, _ := b.loadDrafts()
	drafts = drafts[:min(len(drafts), sourceSkills)]
	repository := b.newRepository()
	defer repository.close()
	for _, draft := range drafts {
		repository.put(draft)
	}
	repository.commit()

	measure := func(work func(*testServer)) time.Duration {
		r := b.startServer(nodes)
		defer r.close()
		took := timed(func() { work(r) })
		r.checkScanned(len(drafts))
		return took
	}
	byHand := measure(func(r *testServer) {
		git(r.dir, "clone", repository.url, "clone")
		r.skillbus(r.agentToken, "", "submit", "clone")
	})
	ours := measure(func(r *testServer) { r.skillbus(testenv.OwnerToken, "", "source", "add", "team", repository.url) })
	ratioResult("A first pull of "+number(len(drafts))+" skills", ours, byHand, "for `git clone` and `submit`", 2).print(nodes)
}

func (r *testServer) checkScanned(drafts int) {
	if queue := must(r.owner.Health(r.ctx)).Queue; queue.Pending != drafts || queue.Unscanned > 0 {
		panic(fmt.Sprintf("%d skills left the queue %+v", drafts, queue))
	}
}

// sources works on a repository with one skill of the subject's size. Its times
// include those of git's server.
func (s *fixture) sources() []operation {
	ctx, owner := s.ctx, s.owner
	repository := s.newRepository()
	s.closers = append(s.closers, repository.close)
	push := func() {
		repository.put(testenv.Skill("sourced", "", prose(0, medianSize)+s.unique(), slices.Clip(s.largeFiles)...))
		repository.commit()
	}
	pushed := sync.OnceFunc(push)
	add := func(scope string) {
		pushed()
		must(owner.AddSource(ctx, api.SourceRequest{Scope: scope, Repository: events.Repository{URL: repository.url}}))
		must(owner.Source(ctx, scope, true))
	}
	added := sync.OnceFunc(func() { add("team") })
	addAnother := func() { add(s.unique()) }
	command := func(line string) operation { return s.command(testenv.OwnerToken, line) }
	return []operation{
		{name: "`source add NEW URL`", before: pushed, run: func() { s.skillbus(testenv.OwnerToken, "", "source", "add", s.unique(), repository.url) }},
		command("source remove LAST").after(addAnother),
		command("source pull team").with("unchanged").after(added),
		command("source pull team").with("a new commit").after(func() { added(); push() }),
		command("source list"),
		route("GET /v1/sources", func() { must(owner.Sources(ctx)) }),
		route("GET /v1/sources/{scope}", func() { must(owner.Source(ctx, "team", false)) }).after(added),
		route("POST /v1/sources/{scope}/pull", func() { must(owner.PullSource(ctx, "team")) }).after(added),
		route("DELETE /v1/sources/{scope}", func() { must(owner.RemoveSource(ctx, s.latest())) }).after(addAnother),
		s.page("/sources"),
	}
}
