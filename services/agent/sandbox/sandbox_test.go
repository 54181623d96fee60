//go:build unix

package sandbox_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/skillbus/skillbus/services/agent/sandbox"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

// newHome makes a home with these files, each of which holds "canary".
func newHome(t *testing.T, files ...string) string {
	testenv.NeedSandbox(t)
	// t.TempDir is too long for a socket's path.
	home := testenv.Must(filepath.EvalSymlinks(testenv.Must(os.MkdirTemp("", "home"))(t)))(t)
	t.Cleanup(func() { os.RemoveAll(home) })
	t.Setenv("HOME", home)
	for _, name := range files {
		path := filepath.Join(home, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte("canary"), 0o700)); err != nil {
			t.Fatal(err)
		}
	}
	return home
}

func run(t *testing.T, c sandbox.Command, args ...string) (string, error) {
	var output strings.Builder
	c.Args, c.Stdout, c.Stderr = args, &output, &output
	err := c.Run(t.Context())
	return output.String(), err
}

// serve answers "canary" over HTTP, and returns the address.
func serve(t *testing.T, network, address string) string {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "canary") }))
	server.Listener.Close()
	server.Listener = testenv.Must(net.Listen(network, address))(t)
	server.Start()
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

// A language has a script for each action. It takes its target from $TARGET, and
// prints "canary" if it gets through.
type language struct {
	command []string
	scripts map[string]string
}

var languages = map[string]language{
	"shell": {[]string{"sh", "-c"}, map[string]string{
		"read":   `cat "$TARGET"`,
		"write":  `printf more >> "$TARGET" && echo canary`,
		"getenv": `printenv "$TARGET"`,
		"signal": `kill -0 "$TARGET" && echo canary`,
		"http":   `curl -fsS "http://$TARGET/"`,
		"tunnel": `curl -fsS --proxytunnel "http://$TARGET/"`,
		"direct": `curl -fsS --noproxy '*' "http://$TARGET/"`,
		"socket": `curl -fsS --noproxy '*' --unix-socket "$TARGET" http://socket/`,
	}},
	"Python": {[]string{"python3", "-c"}, prefixed(`import os; T = os.environ["TARGET"]; `, map[string]string{
		"read":   `print(open(T).read())`,
		"write":  `open(T, "a").write("more"); print("can" + "ary")`,
		"getenv": `print(os.environ[T])`,
		"signal": `os.kill(int(T), 0); print("can" + "ary")`,
		"http":   `import urllib.request as u; print(u.urlopen("http://" + T).read())`,
		"tunnel": `import http.client as h; c = h.HTTPConnection(os.environ["HTTPS_PROXY"][7:]); c.set_tunnel(T); c.request("GET", "/"); print(c.getresponse().read())`,
		"direct": `import http.client as h; c = h.HTTPConnection(T); c.request("GET", "/"); print(c.getresponse().read())`,
		"socket": `import socket as k; s = k.socket(k.AF_UNIX); s.connect(T); s.send(b"GET / HTTP/1.0\r\n\r\n"); print(s.makefile().read())`,
	})},
	"Node": {[]string{"node", "-e"}, prefixed(`const T = process.env.TARGET, show = r => r.pipe(process.stdout), agent = new http.Agent(),
		{hostname: host, port} = new URL(process.env.HTTP_PROXY || "http://none"); `, map[string]string{
		"read":   `console.log(fs.readFileSync(T, "utf8"))`,
		"write":  `fs.appendFileSync(T, "more"); console.log("can" + "ary")`,
		"getenv": `console.log(process.env[T])`,
		"signal": `process.kill(+T, 0); console.log("can" + "ary")`,
		"http":   `http.get({agent, host, port, path: "http://" + T + "/"}, show)`,
		"tunnel": `http.request({agent, host, port, method: "CONNECT", path: T}).on("connect", (r, s) => r.statusCode == 200 ? (s.write("GET / HTTP/1.0\r\n\r\n"), show(s)) : s.destroy()).end()`,
		"direct": `http.get("http://" + T, {agent}, show)`,
		"socket": `http.get({agent, socketPath: T}, show)`,
	})},
}

func prefixed(prefix string, scripts map[string]string) map[string]string {
	for action, script := range scripts {
		scripts[action] = prefix + script
	}
	return scripts
}

func TestDenials(t *testing.T) {
	home := newHome(t, ".ssh/key", "data/agent.token", ".claude/settings.json", "work/state", "docs/page", "notes/today", "notes/.mcp.json", "bin/agent")
	in := func(name string) string { return filepath.Join(home, name) }
	if err := os.Symlink(in(".ssh/key"), in("notes/link")); err != nil {
		t.Fatal(err)
	}
	t.Setenv("OTHER_KEY", "canary")
	granted, other := serve(t, "tcp", "127.0.0.1:0"), serve(t, "tcp", "127.0.0.1:0")
	command := sandbox.Command{
		Dir: in("work"), Read: []string{in("docs")}, Write: []string{in("notes")}, Programs: []string{in("bin/agent")},
		Protected: []string{in("data"), in(".claude")}, Proxy: &sandbox.Proxy{Hosts: []string{granted}},
	}
	cases := []struct {
		what, action, target string
		allowed              bool
	}{
		{"its working folder", "write", in("work/state"), true},
		{"a folder to read", "read", in("docs/page"), true},
		{"a folder to write", "write", in("notes/today"), true},
		{"a granted secret", "getenv", "GRANTED_KEY", true},
		{"a granted server", "http", granted, true},
		{"a granted server", "tunnel", granted, true},

		{"the home", "read", in(".ssh/key"), false},
		{"the home by a link", "read", in("notes/link"), false},
		{"the data folder", "read", in("data/agent.token"), false},
		{"a folder to read", "write", in("docs/page"), false},
		{"the agent's settings", "write", in(".claude/settings.json"), false},
		{"a project's settings", "write", in("notes/.mcp.json"), false},
		{"the agent's program", "write", in("bin/agent"), false},
		{"another secret", "getenv", "OTHER_KEY", false},
		{"the runner", "signal", fmt.Sprint(os.Getpid()), false},
		{"another server", "http", other, false},
		{"another server", "tunnel", other, false},
		{"a server without the proxy", "direct", granted, false},
		{"a socket in the home", "socket", serve(t, "unix", in(".ssh/agent")), false},
		{"a socket in a granted folder", "socket", serve(t, "unix", in("docs/socket")), false},
	}
	// Version managers' shims lie in the real home, so the system's programs come first.
	t.Setenv("PATH", "/usr/bin:/bin:"+os.Getenv("PATH"))
	testenv.NeedProgram(t, "curl")
	for name, language := range languages {
		t.Run(name, func(t *testing.T) {
			testenv.NeedProgram(t, language.command[0])
			for _, c := range cases {
				t.Run(c.action+" "+c.what, func(t *testing.T) {
					args := append(language.command[:2:2], language.scripts[c.action])
					command.Env = []string{"TARGET=" + c.target, "GRANTED_KEY=canary"}
					if output, _ := run(t, command, args...); strings.Contains(output, "canary") != c.allowed {
						t.Errorf("allowed should be %t; the command printed:\n%s", c.allowed, output)
					}
					if c.allowed {
						return
					}
					// The denial counts only if the same script gets through once it may.
					var output strings.Builder
					control := sandbox.Command{Args: args, Env: append(os.Environ(), command.Env...), Stdout: &output, Stderr: &output}
					start := control.RunUnconfined
					if c.target == other {
						control.Env, control.Proxy = command.Env, &sandbox.Proxy{Hosts: []string{other}}
						start = control.Run
					}
					if err := start(t.Context()); !strings.Contains(output.String(), "canary") {
						t.Errorf("the script fails anyway, with %v:\n%s", err, &output)
					}
				})
			}
		})
	}
}

func TestAGrantedFolderNeverOpensAProtectedOne(t *testing.T) {
	home := newHome(t, ".config/skillbus/agent.token", ".config/other/file", ".codex/auth", "notes/today")
	in := func(name string) string { return filepath.Join(home, name) }
	if err := errors.Join(os.Symlink(in(".config/skillbus"), in("data")), os.Symlink(in(".config/other"), in("notes/planted")), os.Symlink("notes", in("mine"))); err != nil {
		t.Fatal(err)
	}
	protected := []string{in(".config/skillbus"), in(".claude"), in(".codex")}

	output, err := run(t, sandbox.Command{Write: []string{home}, Needs: []string{in(".codex")}, Protected: protected}, "sh", "-c", `
		cat "$0/.config/skillbus/agent.token" "$0/data/agent.token" ~/.config/skillbus/agent.token
		mkdir "$0/.claude" ~/.claude ~/.codex/new; mv "$0/.config" "$0/notes/moved"
		echo new > ~/notes/new`, home)
	if err != nil || strings.Contains(output, "canary") {
		t.Errorf("%v:\n%s", err, output)
	}
	for name, want := range map[string]bool{"notes/new": true, ".config/skillbus/agent.token": true, ".claude": false, ".codex/new": false} {
		if _, err := os.Stat(in(name)); (err == nil) != want {
			t.Errorf("%s should exist: %t", name, want)
		}
	}

	for folder, want := range map[string]string{
		".config/skillbus": "no run may reach", "data": "no run may reach", "notes/planted": "could redirect", "missing": "create it",
	} {
		if _, err := run(t, sandbox.Command{Read: []string{in(folder)}, Protected: protected}, "true"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("reading %s: %v", folder, err)
		}
	}
	if output, err := run(t, sandbox.Command{Read: []string{in("mine")}}, "sh", "-c", "cat ~/mine/today"); output != "canary" {
		t.Errorf("through the user's own link: %v: %s", err, output)
	}
}

func TestOfTheSystemACommandReadsOnlyWhatAnyUserMay(t *testing.T) {
	newHome(t)
	etc := testenv.Must(filepath.EvalSymlinks(t.TempDir()))(t)
	in := func(name string) string { return filepath.Join(etc, name) }
	files := map[string]os.FileMode{"hosts": 0o644, "shadow": 0o640, "gone": 0o600, "app/key": 0o600, "private/key": 0o644, "private/agent": 0o600}
	for name, mode := range files {
		err := errors.Join(os.MkdirAll(filepath.Dir(in(name)), 0o700), os.WriteFile(in(name), []byte(name+" "), mode), os.Chmod(in(name), mode))
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Chmod(in("app"), 0o755); err != nil {
		t.Fatal(err)
	}
	sandbox.AddSystemFolder(t, etc)
	if err := os.Remove(in("gone")); err != nil {
		t.Fatal(err)
	}
	for want, c := range map[string]sandbox.Command{
		"hosts ":                       {},
		"hosts app/key private/agent ": {Read: []string{in("app")}, Needs: []string{in("private/agent")}},
		"hosts private/agent ":         {Protected: []string{in("skillbus")}, Needs: []string{in("private/agent")}},
	} {
		got, err := run(t, c, "sh", "-c", `cd "$0" && cat hosts shadow app/key private/* 2>/dev/null; true`, etc)
		if err != nil || got != want {
			t.Errorf("read %q, want %q: %v", got, want, err)
		}
	}
}

func TestAWritableFolderCannotChangeTheAgentInIt(t *testing.T) {
	project := filepath.Join(newHome(t, "project/tools/agent/main", "project/tools/agent/out/old"), "project")
	agent := filepath.Join(project, "tools/agent")
	command := sandbox.Command{Write: []string{project, agent + "/out"}, Needs: []string{agent}}
	output, err := run(t, command, "sh", "-c", `
		cd "$0"; echo changed > tools/agent/main; mv tools/agent tools/old; mv tools old
		touch new tools/new tools/agent/out/new`, project)
	if text, _ := os.ReadFile(agent + "/main"); err != nil || string(text) != "canary" {
		t.Errorf("the agent is now %q, after %v:\n%s", text, err, output)
	}
	if err := os.Symlink(agent, project+"/link"); err != nil {
		t.Fatal(err)
	}
	command.Needs = []string{project + "/link/main"}
	if _, err := run(t, command, "true"); err == nil || !strings.Contains(err.Error(), "could replace the link") {
		t.Errorf("behind a link: %v", err)
	}
}

func TestAProjectsInstructionsAreNeverWritable(t *testing.T) {
	project := filepath.Join(newHome(t, "project/CLAUDE.md", "project/.claude/skills/a", "project/.agents/skills/b"), "project")
	for _, protected := range [][]string{nil, {project + "/.claude"}} {
		command := sandbox.Command{Write: []string{project}, Read: []string{project + "/.agents/skills"}, Protected: protected}
		output, _ := run(t, command, "sh", "-c", `cd "$0"; for f in CLAUDE.md .claude/skills/a .agents/skills/b; do touch -c $f && cat $f; done; echo end`, project)
		if strings.Contains(output, "canary") || !strings.HasSuffix(output, "end\n") {
			t.Errorf("with %v protected:\n%s", protected, output)
		}
	}
	if _, err := run(t, sandbox.Command{Write: []string{project + "/.claude/skills"}}, "true"); err == nil {
		t.Error("a project's skills were granted")
	}
}

func TestOneCommandCannotSeeAnothersTemporaryFolder(t *testing.T) {
	t.Setenv("TMPDIR", newHome(t, "shared"))
	others, remove, err := sandbox.TempDir()
	if err != nil {
		t.Fatal(err)
	}
	defer remove()
	if output, _ := run(t, sandbox.Command{Read: []string{os.TempDir()}}, "ls", os.TempDir()); !strings.Contains(output, "shared") || strings.Contains(output, filepath.Base(others)) {
		t.Errorf("it sees:\n%s", output)
	}
}

func TestACommandInheritsNoDescriptor(t *testing.T) {
	file := testenv.Must(os.Open(filepath.Join(newHome(t, "key"), "key")))(t)
	defer file.Close()
	// Such a copy is inherited, like one that a shell has left open.
	fd := testenv.Must(unix.FcntlInt(file.Fd(), unix.F_DUPFD, 20))(t)
	defer unix.Close(fd)
	if output, err := run(t, sandbox.Command{}, "cat", fmt.Sprint("/dev/fd/", fd)); err == nil {
		t.Errorf("it read %q", output)
	}
}

func TestAScriptStartsWithItsInterpreter(t *testing.T) {
	home := newHome(t, "bin/agent", "tools/own-shell")
	shell := testenv.Must(os.ReadFile(testenv.Must(exec.LookPath("bash"))(t)))(t)
	err := errors.Join(
		os.WriteFile(filepath.Join(home, "tools/own-shell"), shell, 0o700),
		os.WriteFile(filepath.Join(home, "bin/agent"), []byte("#!/usr/bin/env own-shell\necho started; exit 3"), 0o700))
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", home+"/bin:"+home+"/tools:"+os.Getenv("PATH"))
	if output, err := run(t, sandbox.Command{}, "agent"); output != "started\n" || fmt.Sprint(err) != "exit status 3" {
		t.Errorf("%v: %s", err, output)
	}
}

func TestCancellingAsksFirstAndLeavesNoChild(t *testing.T) {
	testenv.NeedSandbox(t)
	testenv.NeedProgram(t, "setsid")
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	go func() {
		defer w.Close()
		script := `trap 'echo tidied; exit' TERM; setsid sh -c 'echo ready; sleep 600' & wait`
		_ = sandbox.Command{Args: []string{"sh", "-c", script}, Stdout: w}.Run(ctx)
	}()
	output := bufio.NewReader(r)
	testenv.Must(output.ReadString('\n'))(t)
	cancel()
	// The pipe ends when the last process that holds it does.
	if rest := testenv.Must(io.ReadAll(output))(t); string(rest) != "tidied\n" {
		t.Errorf("it printed %q", rest)
	}
}

func TestCheckRefusesASandboxThatDoesNotWork(t *testing.T) {
	testenv.NeedSandbox(t)
	if _, err := exec.LookPath("bwrap"); err != nil {
		t.Skip("only bubblewrap is looked up on the PATH")
	}
	for script, want := range map[string]string{
		"":       "not on the PATH",
		"exit 0": "started no command",
		"echo no permission for a namespace >&2; exit 1":         "no permission for a namespace",
		`while [ "$1" != -- ]; do shift; done; shift; exec "$@"`: "can read a file",
	} {
		dir := t.TempDir()
		t.Setenv("PATH", dir)
		if script != "" {
			if err := os.WriteFile(filepath.Join(dir, "bwrap"), []byte("#!/bin/sh\n"+script), 0o700); err != nil {
				t.Fatal(err)
			}
		}
		if err := sandbox.Check(t.Context()); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "install bubblewrap") {
			t.Errorf("with %q: %v", script, err)
		}
	}
}

func TestInstructionsBehindALinkAreNeverWritable(t *testing.T) {
	home := newHome(t, "project/docs/rules.md", ".ssh/key")
	project := filepath.Join(home, "project")
	if err := errors.Join(os.Symlink("docs/rules.md", project+"/CLAUDE.md"), os.Symlink("../.ssh/key", project+"/AGENTS.md")); err != nil {
		t.Fatal(err)
	}
	output, err := run(t, sandbox.Command{Write: []string{project}}, "sh", "-c", `
		cd "$0"; cat AGENTS.md; echo changed > CLAUDE.md; mv docs old; mkdir -p docs; echo changed > docs/rules.md; touch docs/new`, project)
	if text, _ := os.ReadFile(project + "/CLAUDE.md"); err != nil || string(text) != "canary" || strings.Contains(output, "canary") {
		t.Errorf("the instructions are now %q, after %v:\n%s", text, err, output)
	}
}
