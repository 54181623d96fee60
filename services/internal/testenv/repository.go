package testenv

import (
	"net/http"
	"net/http/cgi"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/skillbus/skillbus/pkg/skill"
)

// Repository is a git checkout on the branch main, which the git program makes and serves.
type Repository struct {
	Dir string
	// Fetches counts the requests for objects that Handler has had.
	Fetches atomic.Int64

	t testing.TB
}

// NewRepository returns a repository with no commits.
func NewRepository(t testing.TB) *Repository {
	r := &Repository{Dir: t.TempDir(), t: t}
	r.Git("init", "--initial-branch=main", "--template=")
	return r
}

// GitCommand runs git in dir, with nobody's configuration.
func GitCommand(dir string, args ...string) *exec.Cmd {
	identity := []string{"-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "maintenance.auto=false"}
	cmd := exec.Command("git", append(identity, args...)...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
	return cmd
}

// GitHandler serves the repository in dir by git's smart protocol, at the path /.git.
func GitHandler(dir string) http.Handler {
	git, _ := exec.LookPath("git") // Without git there is no repository either.
	return &cgi.Handler{Path: git, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + dir, "GIT_HTTP_EXPORT_ALL=1"}}
}

// Git runs git, and returns what it printed.
func (r *Repository) Git(args ...string) string { return r.GitWith("", args...) }

// GitWith is Git with this standard input.
func (r *Repository) GitWith(input string, args ...string) string {
	r.t.Helper()
	cmd := GitCommand(r.Dir, args...)
	cmd.Stdin = strings.NewReader(input)
	out, err := cmd.CombinedOutput()
	if err != nil {
		r.t.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

// Put replaces a folder of the checkout with a skill, or for nil removes it.
func (r *Repository) Put(dir string, b *skill.Bundle) {
	r.t.Helper()
	dir = filepath.Join(r.Dir, dir)
	err := os.RemoveAll(dir)
	if err == nil && b != nil {
		err = b.Write(dir)
	}
	if err != nil {
		r.t.Fatal(err)
	}
}

// Commit commits every file, ignored or not, and returns the commit's hash.
func (r *Repository) Commit() string {
	r.t.Helper()
	r.Git("add", "--all", "--force")
	r.Git("commit", "--quiet", "--allow-empty", "--message=A commit")
	return r.Git("rev-parse", "HEAD")
}

// FileURL is the repository's file URL.
func (r *Repository) FileURL() string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(r.Dir), "/")}).String()
}

// Handler is GitHandler, and counts Fetches.
func (r *Repository) Handler() http.Handler {
	git := GitHandler(r.Dir)
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.Method == http.MethodPost {
			r.Fetches.Add(1)
		}
		git.ServeHTTP(w, request)
	})
}
