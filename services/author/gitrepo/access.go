package gitrepo

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path"
	"strings"
)

// The environment variables that give access to private repositories.
const (
	// CredentialsVariable lists URLs as in git's credential store, with spaces between.
	CredentialsVariable = "SKILLBUS_GIT_CREDENTIALS"
	// SSHKeyVariable holds a private key or its path, and KnownHostsVariable a path.
	SSHKeyVariable     = "SKILLBUS_GIT_SSH_KEY"
	KnownHostsVariable = "SKILLBUS_GIT_KNOWN_HOSTS"
)

// Access is the credentials of one process. The zero value has none.
type Access struct {
	// SpoolDir takes large downloads. The temporary folder does if it cannot.
	SpoolDir string

	credentials                     []*url.URL
	sshKey, knownHosts, agentSocket string
}

// NewAccess reads the variables with getenv.
func NewAccess(getenv func(string) string) (*Access, error) {
	a := &Access{sshKey: getenv(SSHKeyVariable), knownHosts: getenv(KnownHostsVariable), agentSocket: getenv("SSH_AUTH_SOCK")}
	for i, entry := range strings.Fields(getenv(CredentialsVariable)) {
		u, err := url.Parse(entry)
		if err != nil || u.Scheme != "https" && u.Scheme != "http" || u.User == nil || u.Hostname() == "" {
			return nil, fmt.Errorf("%s: entry %d is not https://USER:TOKEN@HOST or https://USER:TOKEN@HOST/PATH; "+
				"percent-encode any / @ : # ? or %% in the token, and put spaces between entries", CredentialsVariable, i+1)
		}
		a.credentials = append(a.credentials, u)
	}
	return a, nil
}

// TakeAccess is NewAccess for this process's environment. It removes the secrets,
// so that no command that the server starts inherits them.
func TakeAccess() (*Access, error) {
	a, err := NewAccess(os.Getenv)
	return a, errors.Join(err, os.Unsetenv(CredentialsVariable), os.Unsetenv(SSHKeyVariable))
}

// authorization returns the header for a request, or "". It is of the credential
// with the longest path among those for the request's scheme, host and port.
func (a *Access) authorization(u *url.URL) string {
	// A server could read a path such as /team/../other as outside /team.
	plain := u.RawPath == "" && path.Clean(u.Path) == u.Path && !strings.ContainsAny(u.Path, `\;%`)
	var best *url.URL
	for _, c := range a.credentials {
		prefix := strings.TrimSuffix(c.Path, "/")
		covers := prefix == "" || plain && (strings.HasPrefix(u.Path, prefix+"/") || strings.HasPrefix(u.Path, prefix+".git/"))
		if covers && origin(c) == origin(u) && (best == nil || len(c.Path) > len(best.Path)) {
			best = c
		}
	}
	if best == nil {
		return ""
	}
	return "Basic " + basicAuth(best.User)
}

func basicAuth(user *url.Userinfo) string {
	password, _ := user.Password()
	return base64.StdEncoding.EncodeToString([]byte(user.Username() + ":" + password))
}

func origin(u *url.URL) string {
	port := "443"
	if u.Scheme == "http" {
		port = "80"
	}
	return u.Scheme + "://" + strings.ToLower(u.Hostname()) + ":" + cmp.Or(u.Port(), port)
}

// explain makes an error fit to record. A server may repeat what it was sent, so
// every secret is taken out of the text.
func (a *Access) explain(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	text := err.Error()
	for _, c := range a.credentials {
		password, _ := c.User.Password()
		secret := cmp.Or(password, c.User.Username())
		for _, form := range []string{basicAuth(c.User), secret, url.QueryEscape(secret)} {
			if form != "" {
				text = strings.ReplaceAll(text, form, "[secret]")
			}
		}
	}
	if text != err.Error() {
		return errors.New(text)
	}
	return err
}
