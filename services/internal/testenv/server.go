package testenv

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skillbus/skillbus/pkg/client"
)

// OwnerToken is the token of every test server's owner.
const OwnerToken = "the-owner-token-of-a-test-server-0123456789"

// Options describe a server to start.
type Options struct {
	// Config is the text of skillbus.yaml.
	Config string
	// Args and Env are added to those of serve.
	Args, Env []string
	// NoOwner leaves SKILLBUS_OWNER_TOKEN unset.
	NoOwner bool
}

// Server is a skillbus serve process. Options may be changed before a restart.
type Server struct {
	Options
	// NATSURL is where its embedded server listens.
	URL, NATSURL, Data string
	// T is the test that started it.
	T testing.TB

	process Process
}

// Serve starts a server, waits until it is ready, and kills it when the test ends.
func Serve(t testing.TB, o Options) *Server {
	t.Helper()
	s := &Server{
		Options: o, T: t, URL: "http://" + FreeAddress(), NATSURL: "nats://" + FreeAddress(),
		Data: t.TempDir(), process: Process{Name: "the server", binary: Binary(t), log: filepath.Join(t.TempDir(), "output")},
	}
	t.Cleanup(func() {
		s.Kill()
		s.process.report(t)
	})
	s.Start()
	return s
}

// Start starts the process again, on the same data and addresses.
func (s *Server) Start() {
	s.T.Helper()
	if s.Config != "" {
		if err := os.WriteFile(filepath.Join(s.Data, "skillbus.yaml"), []byte(s.Config), 0o600); err != nil {
			s.T.Fatal(err)
		}
	}
	env := []string{"SKILLBUS_DATA=" + s.T.TempDir()}
	if !s.NoOwner {
		env = append(env, "SKILLBUS_OWNER_TOKEN="+OwnerToken)
	}
	p := &s.process
	p.URL, p.Env, p.Args = s.URL, append(env, s.Env...), append(serveArgs(s.Data, s.URL, s.NATSURL), s.Args...)
	if err := p.Start(); err != nil {
		s.T.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), waitTimeout)
	defer cancel()
	if err := p.Ready(ctx); err != nil {
		s.T.Fatal(err)
	}
}

func serveArgs(data, url, natsURL string) []string {
	return []string{"serve", "--data", data, "--listen", strings.TrimPrefix(url, "http://"), "--nats-listen", strings.TrimPrefix(natsURL, "nats://")}
}

// Process is the running process.
func (s *Server) Process() *os.Process { return s.process.cmd.Process }

// Kill ends the process as kill -9 does.
func (s *Server) Kill() { s.process.Kill() }

// Stop asks the process to stop, and returns its exit status.
func (s *Server) Stop() int { return s.process.Stop() }

// Wait returns the exit status of a process that is ending.
func (s *Server) Wait() int { return s.process.Wait() }

// Output is all that the server has printed, on either stream.
func (s *Server) Output() string { return s.process.Output() }

// AgentToken is the default agent's token.
func (s *Server) AgentToken() string {
	return strings.TrimSpace(string(Must(os.ReadFile(filepath.Join(s.Data, "agent.token")))(s.T)))
}

// Owner is a client with the owner's token.
func (s *Server) Owner() *client.Client { return client.New(s.URL, OwnerToken) }

// Agent is a client with the default agent's token.
func (s *Server) Agent() *client.Client { return client.New(s.URL, s.AgentToken()) }

// As is the environment of a command that talks to the server with token.
func (s *Server) As(token string) []string {
	return []string{"SKILLBUS_URL=" + s.URL, "SKILLBUS_TOKEN=" + token}
}

// NewEmbedded lays out in dir a server with its own NATS, for a program that is
// no test, and does not start it. Its data folder is dir itself.
func NewEmbedded(dir string) (p *Process, natsURL string, err error) {
	binary, err := Build()
	if err != nil {
		return nil, "", err
	}
	natsURL = "nats://" + FreeAddress()
	p = &Process{Name: "skillbus", URL: "http://" + FreeAddress(), binary: binary, log: filepath.Join(dir, "skillbus.log")}
	p.Args = serveArgs(dir, p.URL, natsURL)
	p.Env = []string{"SKILLBUS_OWNER_TOKEN=" + OwnerToken}
	return p, natsURL, nil
}
