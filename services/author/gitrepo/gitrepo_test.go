package gitrepo_test

import (
	"crypto/ed25519"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/author/gitrepo"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

type environment map[string]string

func (env environment) access(t *testing.T) *gitrepo.Access {
	return testenv.Must(gitrepo.NewAccess(func(name string) string { return env[name] }))(t)
}

func (env environment) fetch(t *testing.T, url, ref string) (commit string, _ *gitrepo.Tree, _ error) {
	head, err := env.access(t).Look(t.Context(), url, ref)
	if err != nil {
		return "", nil, err
	}
	t.Cleanup(head.Close)
	tree, err := head.Fetch(t.Context())
	return head.Commit, tree, err
}

func serve(t *testing.T, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want one with %q", err, want)
	}
}

func newKey(t *testing.T) (ssh.Signer, string) {
	_, key, _ := ed25519.GenerateKey(nil)
	return testenv.Must(ssh.NewSignerFromKey(key))(t), string(pem.EncodeToMemory(testenv.Must(ssh.MarshalPrivateKey(key, ""))(t)))
}

func knownHosts(t *testing.T, address string, key ssh.Signer) string {
	file := filepath.Join(t.TempDir(), "known_hosts")
	if err := os.WriteFile(file, []byte(knownhosts.Line([]string{address}, key.PublicKey())+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	return file
}

// serveSSH runs git upload-pack for the holder of one key, whose environment it returns.
func serveSSH(t *testing.T) (address string, _ environment) {
	host, _ := newKey(t)
	user, userKey := newKey(t)
	config := &ssh.ServerConfig{PublicKeyCallback: func(_ ssh.ConnMetadata, key ssh.PublicKey) (*ssh.Permissions, error) {
		if !cmp.Equal(key.Marshal(), user.PublicKey().Marshal()) {
			return nil, os.ErrPermission
		}
		return &ssh.Permissions{}, nil
	}}
	config.AddHostKey(host)
	listener := testenv.Must(net.Listen("tcp", "127.0.0.1:0"))(t)
	t.Cleanup(func() { listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go uploadPack(conn, config)
		}
	}()
	address = listener.Addr().String()
	return address, environment{gitrepo.SSHKeyVariable: userKey, gitrepo.KnownHostsVariable: knownHosts(t, address, host)}
}

func uploadPack(conn net.Conn, config *ssh.ServerConfig) {
	_, channels, requests, err := ssh.NewServerConn(conn, config)
	if err != nil {
		return
	}
	go ssh.DiscardRequests(requests)
	for asked := range channels {
		channel, requests, _ := asked.Accept()
		request := <-requests
		var exec struct{ Command string }
		_ = request.Reply(ssh.Unmarshal(request.Payload, &exec) == nil, nil)
		git := testenv.GitCommand("", "upload-pack", strings.Trim(strings.TrimPrefix(exec.Command, "git-upload-pack "), "'"))
		git.Stdout, git.Stderr = channel, channel.Stderr()
		stdin, _ := git.StdinPipe()
		go func() {
			_, _ = io.Copy(stdin, channel)
			stdin.Close()
		}()
		_ = git.Run()
		channel.Close()
	}
}

// oddRepository has a skill for each thing that could read differently from a checkout.
func oddRepository(t *testing.T) *testenv.Repository {
	repo := testenv.NewRepository(t)
	file := func(path, text string) skill.File { return skill.File{Path: path, Data: []byte(text)} }
	long := strings.Repeat("A line that two skills share, so that git stores one as a delta.\n", 200)
	for dir, files := range map[string][]skill.File{
		"plain":        {file("long.md", long+"one"), {Path: "run.sh", Data: []byte("true"), Executable: true}, file("empty", "")},
		".hidden/deep": {file("long.md", long+"two")},
		"nesting":      {file("inner/SKILL.md", "---\nname: inner\ndescription: Inner.\n---\n")},
		"ignoring":     {file(".gitignore", "*.csv\nout/\n"), file("a.csv", "a"), file("out/b.txt", "b"), file(".env.local", "c"), file("d.log", "d")},
		"linking":      {file("docs/real.md", "real")},
		"escaping":     nil, "absolute": nil, "looping": nil, "submodule": nil,
		"to-ignored": {file(".gitignore", "private.txt\n"), file("private.txt", "private")},
	} {
		repo.Put(dir, testenv.Skill(filepath.Base(dir), "", "Do it.", files...))
	}
	repo.Put("stowed", testenv.Skill("not-its-folder", "", "Do it."))
	for link, target := range map[string]string{
		"linking/file.md": "docs/../docs/real.md", "linking/folder": "docs", "escaping/out.md": "../plain/long.md",
		"absolute/out.md": filepath.Join(repo.Dir, "plain", "long.md"), "looping/a": "a", "to-ignored/open.md": "private.txt",
		"alias": "plain", "dotfiles/SKILL.md": "../stowed/SKILL.md", "broken": "nowhere", "up": ".",
	} {
		link = filepath.Join(repo.Dir, link)
		_ = os.MkdirAll(filepath.Dir(link), 0o755)
		if err := os.Symlink(target, link); err != nil {
			t.Fatal(err)
		}
	}
	_ = os.Mkdir(filepath.Join(repo.Dir, "submodule", "vendor"), 0o755)
	_ = os.WriteFile(filepath.Join(repo.Dir, ".gitignore"), []byte("*.log\n"), 0o644)
	repo.Git("update-index", "--add", "--cacheinfo", "160000,"+repo.Commit()+",submodule/vendor")
	repo.Git("commit", "--quiet", "--message=Add a submodule")
	return repo
}

// outcomes maps each folder to its digest, or else to "refused".
func outcomes(dirs []string, problems []*skill.Error, top string, read func(string) (*skill.Bundle, error)) map[string]string {
	all := map[string]string{}
	for _, problem := range problems {
		all[strings.TrimPrefix(problem.Path, top)] = "refused"
	}
	for _, dir := range dirs {
		all[strings.TrimPrefix(dir, top)] = "refused"
		if bundle, err := read(dir); err == nil {
			all[strings.TrimPrefix(dir, top)] = bundle.Digest()
		}
	}
	return all
}

func TestEveryTransportReadsACommitAsSubmitReadsItsCheckout(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it needs links")
	}
	t.Parallel()
	repo := oddRepository(t)
	dirs, problems := skill.Find(repo.Dir)
	want := outcomes(dirs, problems, repo.Dir+"/", skill.Read)
	if refused := strings.Count(fmt.Sprint(want), "refused"); refused != 5 || len(want) != 13 {
		t.Fatalf("the checkout gives %v", want)
	}
	packed, worktree, borrower := t.TempDir(), t.TempDir(), t.TempDir()
	repo.Git("clone", "--quiet", "--bare", "--no-local", ".", packed)
	repo.Git("clone", "--quiet", "--bare", "--shared", ".", borrower)
	repo.Git("worktree", "add", "--quiet", "--detach", worktree)
	address, env := serveSSH(t)
	for _, url := range []string{
		repo.FileURL(), "file://" + packed, "file://" + worktree, "file://" + borrower,
		serve(t, repo.Handler()) + "/.git/", "ssh://git@" + address + repo.Dir,
	} {
		commit, tree, err := env.fetch(t, url, "")
		if err != nil || commit != repo.Git("rev-parse", "HEAD") {
			t.Fatalf("%s: %s, %v", url, commit, err)
		}
		dirs, problems := skill.FindIn(tree, ".")
		got := outcomes(dirs, problems, "", func(dir string) (*skill.Bundle, error) { return skill.ReadIn(tree, dir) })
		if diff := cmp.Diff(want, got); diff != "" || tree.Err() != nil {
			t.Errorf("%s: %v\n%s", url, tree.Err(), diff)
		}
	}
}

func TestRefs(t *testing.T) {
	t.Parallel()
	repo := testenv.NewRepository(t)
	urls := []string{repo.FileURL(), serve(t, repo.Handler()) + "/.git"}
	for _, url := range urls {
		_, _, err := environment{}.fetch(t, url, "")
		wantError(t, err, "no commits")
	}
	first := repo.Commit()
	repo.Git("tag", "--annotate", "--message=One", "v1")
	repo.Git("tag", "main")
	repo.Put("a", testenv.Skill("a", "", "Do it."))
	second := repo.Commit()
	repo.Git("symbolic-ref", "HEAD", "refs/heads/unborn")
	for _, url := range urls {
		for ref, want := range map[string]string{"": second, "main": second, "v1": first, "refs/tags/main": first, first: first} {
			if got, _, err := (environment{}).fetch(t, url, ref); got != want || err != nil {
				t.Errorf("%s at %q is %s, %v; want %s", url, ref, got, err, want)
			}
		}
		_, _, err := environment{}.fetch(t, url, "v2")
		wantError(t, err, `no branch or tag "v2"`)
	}
}

func TestSSHChecksBothKeys(t *testing.T) {
	t.Parallel()
	address, env := serveSSH(t)
	other, otherKey := newKey(t)
	key, hosts := gitrepo.SSHKeyVariable, gitrepo.KnownHostsVariable
	for want, env := range map[string]environment{
		"is not known":                   {key: env[key], hosts: knownHosts(t, "git.example.com:22", other)},
		"is not the known one":           {key: env[key], hosts: knownHosts(t, address, other)},
		"unable to authenticate":         {key: otherKey, hosts: env[hosts]},
		"has no SSH key":                 {hosts: env[hosts]},
		"must hold a private key":        {key: "mangled", hosts: env[hosts]},
		"not appear to be a git reposit": env,
	} {
		_, _, err := env.fetch(t, "ssh://"+address+"/"+filepath.ToSlash(t.TempDir()), "")
		wantError(t, err, want)
	}
}

func TestACredentialGoesOnlyWhereItIsMeant(t *testing.T) {
	t.Parallel()
	const token = "a-secret-token"
	repo := testenv.NewRepository(t)
	repo.Commit()
	var leaked atomic.Bool
	public := func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			leaked.Store(true)
		}
		r.URL.Path = r.URL.Path[strings.Index(r.URL.Path, "/.git"):]
		repo.Handler().ServeHTTP(w, r)
	}
	elsewhere := serve(t, http.HandlerFunc(public))
	host := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		switch path := r.URL.Path; {
		case !strings.HasPrefix(path, "/team/") || strings.Contains(path, ".."):
			public(w, r)
		case password != token:
			http.Error(w, "the body of an error", http.StatusUnauthorized)
		case strings.HasPrefix(path, "/team/moved"):
			http.Redirect(w, r, elsewhere+r.URL.RequestURI(), http.StatusFound)
		case strings.HasPrefix(path, "/team/echo"):
			http.Redirect(w, r, elsewhere+"/"+password+"/.git/HEAD", http.StatusFound)
		case strings.HasPrefix(path, "/team/rude"):
			fmt.Fprintf(w, "%04xERR %s", len(password)+8, password)
		default:
			http.StripPrefix("/team", repo.Handler()).ServeHTTP(w, r)
		}
	}))
	env := environment{gitrepo.CredentialsVariable: strings.Replace(host, "//", "//user:"+token+"@", 1) + "/team"}
	for _, url := range []string{host + "/team", host + "/team/moved", host + "/team-b", host + "/team/../b", elsewhere + "/team"} {
		if _, _, err := env.fetch(t, url+"/.git", ""); err != nil || leaked.Load() {
			t.Fatalf("%s: %v; leaked: %v", url, err, leaked.Load())
		}
	}
	for _, path := range []string{"/team/echo", "/team/rude"} {
		if _, _, err := env.fetch(t, host+path, ""); err == nil || strings.Contains(err.Error(), token) {
			t.Errorf("%s: %v", path, err)
		}
	}
	_, _, err := environment{}.fetch(t, host+"/team/.git", "")
	wantError(t, err, "401 Unauthorized; check the URL, and for a private repository give the server "+gitrepo.CredentialsVariable)
	if _, err := gitrepo.NewAccess(func(string) string { return token }); err == nil || strings.Contains(err.Error(), token) {
		t.Errorf("a bare token: %v", err)
	}
}

func TestParseURL(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"https://git.example.com/a.git":              "",
		"git@git.example.com:team/a.git":             "",
		"ssh://git@git.example.com:2222/a":           "",
		"http://[::1]:8080/a":                        "",
		"https://user:hunter2@git.example.com/a":     "no password",
		"https://hunter2@git.example.com/a":          "no password",
		"https://git.example.com/a?token=hunter2":    "no password",
		"ssh://git:hunter2@git.example.com/a":        "no password",
		"user:hunter2@git.example.com:a":             "not a repository's URL",
		"https://user:hunter2/x@git.example.com/a":   "not a repository's URL",
		"https://user:1234/hunter2@git.example.com/": "no password",
		"http://git.example.com/a":                   "loopback only",
		"git://git.example.com/a":                    "not a repository's URL",
		"ext::sh -c true":                            "not a repository's URL",
		"git.example.com:--help":                     "not a repository's URL",
		"file://relative/path":                       "not a repository's URL",
		"https://git.example.com/a%0ab":              "not a repository's URL",
		"":                                           "not a repository's URL",
	} {
		_, err := gitrepo.ParseURL(text)
		if got := fmt.Sprint(err); (err == nil) != (want == "") || !strings.Contains(got, want) || strings.Contains(got, "hunter2") {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestAnAddressFromABrowserNamesItsRefAndFolder(t *testing.T) {
	const host = "https://git.example.com/"
	for _, c := range []struct{ path, ref, want string }{
		{"team/tools/tree/main/skills/", "", "team/tools.git, ref main, folder skills"},
		{"team/tools/tree/v1", "", "team/tools.git, ref v1"},
		{"team/tools/blob/main/my%20skills/a/SKILL.md", "", "team/tools.git, ref main, folder my skills/a"},
		{"team/tools/tree/release/2/skills", "release/2", "team/tools.git, ref release/2, folder skills"},
		{"team/tools/tree/main/skills", "v1", "team/tools.git, ref v1, folder skills"},
		{"team/data/tools/-/tree/main/skills?ref_type=heads", "", "team/data/tools.git, ref main, folder skills"},
		{"team/data/tree/tools.git", "", "team/data/tree/tools.git"},
		{"team/tree/tools", "", "team/tree/tools"},
	} {
		if got := gitrepo.FromWebPage(events.Repository{URL: host + c.path, Ref: c.ref}).Describe(); got != host+c.want {
			t.Errorf("%s: got %s", c.path, got)
		}
	}
}
