package main

import (
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"time"

	"github.com/skillbus/skillbus/services/internal/testenv"
)

const sourceSkills = 1000

// firstPull times source add against what it replaces. Both fetch over HTTP, and
// wait for the scans.
func (b bench) firstPull(nodes int) {
	drafts, _ := b.loadDrafts()
	drafts = drafts[:min(len(drafts), sourceSkills)]
	git := func(dir string, args ...string) {
		if out, err := testenv.GitCommand(dir, args...).CombinedOutput(); err != nil {
			panic(fmt.Sprintf("git %v: %v\n%s", args, err, out))
		}
	}
	repository := must(os.MkdirTemp(b.dir, "repository-"))
	for i, draft := range drafts {
		check(draft.Write(filepath.Join(repository, fmt.Sprint("skill-", i))))
	}
	git(repository, "init")
	git(repository, "add", "--all", "--force")
	git(repository, "commit", "--message=Add the skills")
	git(repository, "gc")
	host := httptest.NewServer(testenv.GitHandler(repository))
	defer host.Close()
	url := host.URL + "/.git"

	measure := func(work func(*testServer)) time.Duration {
		r := b.startServer(nodes)
		defer r.close()
		took := timed(func() { work(r) })
		if queue := must(r.owner.Health(r.ctx)).Queue; queue.Pending != len(drafts) || queue.Unscanned > 0 {
			panic(fmt.Sprintf("%d skills left the queue %+v", len(drafts), queue))
		}
		return took
	}
	byHand := measure(func(r *testServer) {
		git(r.dir, "clone", url, "clone")
		r.skillbus(r.agentToken, "", "submit", "clone")
	})
	ours := measure(func(r *testServer) { r.skillbus(testenv.OwnerToken, "", "source", "add", "team", url) })
	ratioResult("A first pull of "+number(len(drafts))+" skills", ours, byHand, "for `git clone` and `submit`", 2).print(nodes)
}
