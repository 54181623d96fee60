package gitrepo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/pktline"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/skeema/knownhosts"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
)

// sshConnection stands in for go-git's, which can neither be cancelled while it
// connects nor count what it reads.
type sshConnection struct {
	conn   net.Conn
	stdin  io.WriteCloser
	stdout io.ReadCloser
	stderr io.Reader
}

// serverError is what a server said in place of an answer.
type serverError string

func (e serverError) Error() string { return "the server said: " + string(e) }

func (a *Access) dialSSH(ctx context.Context, address *url.URL) (session, error) {
	host := net.JoinHostPort(address.Hostname(), cmp.Or(address.Port(), "22"))
	config := &ssh.ClientConfig{User: cmp.Or(address.User.Username(), "git")}
	if err := a.checkHostKeys(config, host); err != nil {
		return nil, err
	}
	method, done, err := a.sshAuth(ctx)
	if err != nil {
		return nil, err
	}
	defer done()
	config.Auth = []ssh.AuthMethod{method}
	conn, err := dial(ctx, "tcp", host)
	if err != nil {
		return nil, err
	}
	c, m := &sshConnection{conn: conn}, &meter{}
	if err := c.start(host, config, address.Path, m); err != nil {
		_ = conn.Close()
		return nil, err
	}
	return &remote{uploadPack: c, ctx: ctx, meter: m, spool: spool{dir: a.SpoolDir}}, nil
}

// dial opens a connection that closes when ctx ends.
func dial(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, network, address)
	if err == nil {
		context.AfterFunc(ctx, func() { _ = conn.Close() })
	}
	return conn, err
}

// checkHostKeys has config accept only the host's known keys. The files are read
// for each connection, so adding a key needs no restart.
func (a *Access) checkHostKeys(config *ssh.ClientConfig, host string) error {
	files := []string{a.knownHosts}
	if a.knownHosts == "" {
		home, _ := os.UserHomeDir()
		files = existing(filepath.Join(home, ".ssh", "known_hosts"), "/etc/ssh/ssh_known_hosts")
	}
	known, err := knownhosts.NewDB(files...)
	if err != nil {
		return fmt.Errorf("the known SSH hosts cannot be read: %w; name a known_hosts file in %s", err, KnownHostsVariable)
	}
	config.HostKeyCallback, config.HostKeyAlgorithms = known.HostKeyCallback(), known.HostKeyAlgorithms(host)
	if len(config.HostKeyAlgorithms) == 0 {
		return fmt.Errorf("the SSH host key of %s is not known; add it to the server's ~/.ssh/known_hosts, or to a file named in %s",
			host, KnownHostsVariable)
	}
	return nil
}

func existing(paths ...string) (found []string) {
	for _, path := range paths {
		if _, err := os.Stat(path); err == nil {
			found = append(found, path)
		}
	}
	return found
}

func (a *Access) sshAuth(ctx context.Context) (_ ssh.AuthMethod, done func(), err error) {
	if a.sshKey == "" {
		if a.agentSocket == "" {
			return nil, nil, fmt.Errorf("the server has no SSH key; give it one in %s, or an agent in SSH_AUTH_SOCK", SSHKeyVariable)
		}
		conn, err := dial(ctx, "unix", a.agentSocket)
		if err != nil {
			return nil, nil, fmt.Errorf("the SSH agent does not answer: %w; start it, or give the server a key in %s", err, SSHKeyVariable)
		}
		return ssh.PublicKeysCallback(agent.NewClient(conn).Signers), func() { _ = conn.Close() }, nil
	}
	key := []byte(a.sshKey)
	if !strings.Contains(a.sshKey, "PRIVATE KEY") {
		key, _ = os.ReadFile(a.sshKey) // Its error would repeat the value, which may be a mangled key.
	}
	signer, err := ssh.ParsePrivateKey(key)
	if err != nil {
		return nil, nil, fmt.Errorf("%s must hold a private key with no passphrase, or the path of one that the server can read", SSHKeyVariable)
	}
	return ssh.PublicKeys(signer), func() {}, nil
}

func (c *sshConnection) start(host string, config *ssh.ClientConfig, path string, m *meter) error {
	conn, channels, requests, err := ssh.NewClientConn(c.conn, host, config)
	if knownhosts.IsHostKeyChanged(err) {
		return fmt.Errorf("the SSH host key of %s is not the known one; if its operator has changed it, update known_hosts", host)
	}
	if err != nil {
		return fmt.Errorf("%w; check that %s takes the server's key for the user %s", err, host, config.User)
	}
	command, err := ssh.NewClient(conn, channels, requests).NewSession()
	if err != nil {
		return err
	}
	// These fail only once the command has started.
	c.stdin, _ = command.StdinPipe()
	c.stderr, _ = command.StderrPipe()
	stdout, _ := command.StdoutPipe()
	c.stdout = meteredReader{io.NopCloser(stdout), m}
	if strings.HasPrefix(path, "/~") {
		path = path[1:]
	}
	// The quoting is git's own, which git-shell requires.
	return command.Start("git-upload-pack '" + strings.NewReplacer(`'`, `'\''`, `!`, `'\!'`).Replace(path) + "'")
}

func (c *sshConnection) AdvertisedReferencesContext(context.Context) (*packp.AdvRefs, error) {
	advertised := packp.NewAdvRefs()
	err := advertised.Decode(c.stdout)
	if errors.Is(err, packp.ErrEmptyInput) {
		said, _ := io.ReadAll(io.LimitReader(c.stderr, 300))
		return nil, serverError(cmp.Or(strings.Join(strings.Fields(string(said)), " "), "nothing"))
	}
	return advertised, err
}

func (c *sshConnection) UploadPack(_ context.Context, request *packp.UploadPackRequest) (*packp.UploadPackResponse, error) {
	if err := request.UploadRequest.Encode(c.stdin); err != nil {
		return nil, err
	}
	if err := pktline.NewEncoder(c.stdin).EncodeString("done\n"); err != nil {
		return nil, err
	}
	response := packp.NewUploadPackResponse(request)
	return response, response.Decode(c.stdout)
}

// Close first says that nothing more is wanted, or the server would log a failure.
func (c *sshConnection) Close() error {
	_ = pktline.NewEncoder(c.stdin).Flush()
	return c.conn.Close()
}
