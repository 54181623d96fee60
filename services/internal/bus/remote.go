package bus

import (
	"bytes"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nkeys"
)

// Remote says how to reach a server or cluster that is already running.
type Remote struct {
	// URLs are separated by commas. Credentials in the first serve for the rest.
	URLs string
	// CredsFile is a .creds file or holds an nkey seed. Seed stands in for it.
	CredsFile, Seed string
	TLS             TLS
}

// TLS names PEM files. Cert and Key identify this process: as a client of a
// remote server, or as the embedded one.
type TLS struct{ CA, Cert, Key string }

// addresses returns the URLs with their credentials, and without for showing.
// Its error never quotes them, since a mistyped URL may hold a password anywhere.
func (r Remote) addresses() (private, public string, err error) {
	var withUser, without []string
	var first *url.Userinfo
	for i, text := range strings.Split(strings.Trim(r.URLs, ", \t\r\n"), ",") {
		text = strings.TrimSpace(text)
		if !strings.Contains(text, "://") {
			text = "nats://" + text
		}
		u, err := url.Parse(text)
		if err != nil || u.Hostname() == "" || !slices.Contains([]string{"nats", "tls", "ws", "wss"}, u.Scheme) ||
			strings.Contains(u.Path+u.RawQuery+u.Fragment, "@") || i > 0 && first == nil && u.User != nil {
			return "", "", errors.New("--nats wants nats://USER:PASSWORD@HOST:PORT or tls://..., with commas between several; " +
				"in a password, write , / ? # and % as %2C %2F %3F %23 and %25")
		}
		if i == 0 {
			first = u.User
		} else if u.User == nil {
			u.User = first
		}
		withUser, without = append(withUser, u.String()), append(without, u.Scheme+"://"+u.Host)
	}
	return strings.Join(withUser, ","), strings.Join(without, ","), nil
}

// identity returns the options that say who this process is, and its keys if
// it has a seed.
func (r Remote) identity() (options []nats.Option, keys Keys, err error) {
	if r.TLS.Cert != "" {
		options = append(options, nats.ClientCert(r.TLS.Cert, r.TLS.Key))
	}
	secret, source := []byte(r.Seed), "SKILLBUS_NATS_SEED"
	if r.CredsFile != "" {
		source = r.CredsFile
		if secret, err = os.ReadFile(r.CredsFile); err != nil {
			return nil, keys, fmt.Errorf("--nats-creds: %w", err)
		}
	} else if r.Seed == "" {
		return options, keys, nil
	}
	worker, err := nkeys.ParseDecoratedUserNKey(bytes.Trim(secret, "\ufeff \t\r\n"))
	if err != nil {
		return nil, keys, fmt.Errorf("%s holds no NATS user's seed; give a .creds file, or a seed that starts with SU", source)
	}
	if bytes.Contains(secret, []byte("BEGIN NATS USER JWT")) {
		return append(options, nats.UserCredentials(r.CredsFile)), keys, nil
	}
	keys, err = keysOf(worker)
	return append(options, keys.Option()), keys, err
}

func (t TLS) check() error {
	if (t.Cert == "") != (t.Key == "") {
		return errors.New("--nats-cert and --nats-key go together; give both")
	}
	return nil
}

// rootCAOptions returns the options that name the certificate authority to trust.
func (t TLS) rootCAOptions() []nats.Option {
	if t.CA == "" {
		return nil
	}
	return []nats.Option{nats.RootCAs(t.CA)}
}
