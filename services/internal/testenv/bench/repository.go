package main

import (
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"

	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

// repository is a git checkout that is served over HTTP on loopback. Close it.
type repository struct {
	dir, url string
	host     *httptest.Server
}

func (b bench) newRepository() repository {
	dir := must(os.MkdirTemp(b.dir, "repository-"))
	git(dir, "init")
	host := httptest.NewServer(testenv.GitHandler(dir))
	return repository{dir, host.URL + "/.git", host}
}

func (r repository) put(b *skill.Bundle) {
	writeSkill(b, filepath.Join(r.dir, must(b.Manifest()).Name))
}

// commit leaves the objects packed, as a host keeps them.
func (r repository) commit() {
	git(r.dir, "add", "--all", "--force")
	git(r.dir, "commit", "--message=Change the skills")
	// Seeking deltas among large files that have none takes minutes.
	git(r.dir, "-c", "core.bigFileThreshold=256k", "repack", "-d")
}

func (r repository) close() {
	r.host.Close()
	check(os.RemoveAll(r.dir))
}

func git(dir string, args ...string) {
	if out, err := testenv.GitCommand(dir, args...).CombinedOutput(); err != nil {
		panic(fmt.Sprintf("git %v: %v\n%s", args, err, out))
	}
}
