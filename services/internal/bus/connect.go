package bus

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/mod/semver"
)

// ClusterStartTimeout is how long a worker waits for a cluster that is still starting.
const ClusterStartTimeout = 2 * time.Minute

// Connect joins a server or cluster. It retries for up to wait while the server
// is starting, but not if it is refused.
func Connect(ctx context.Context, r Remote, wait time.Duration) (*Bus, error) {
	private, public, err := r.addresses()
	if err != nil {
		return nil, err
	}
	identity, keys, err := r.identity()
	if err = errors.Join(err, r.TLS.check()); err != nil {
		return nil, err
	}
	// A node that has died silently is left within six seconds.
	options := slices.Concat(identity, r.TLS.rootCAOptions(), []nats.Option{nats.PingInterval(2 * time.Second), nats.MaxPingsOutstanding(2)})
	var logged bool
	b, err := backoff.Retry(ctx, func() (*Bus, error) {
		b, err := connect(private, options...)
		if err == nil {
			if err = b.checkServer(ctx, r, public, keys); err != nil {
				b.Close()
			}
		}
		if err != nil && !isStarting(err) {
			return nil, backoff.Permanent(err)
		}
		if err != nil && !logged {
			logged = true
			slog.Info("waiting for NATS", "url", public, "for", wait, "error", err)
		}
		return b, err
	}, backoff.WithBackOff(backoff.NewConstantBackOff(250*time.Millisecond)), backoff.WithMaxElapsedTime(wait))
	if err != nil {
		return nil, fmt.Errorf("cannot use NATS at %s: %w", public, withRemedy(err))
	}
	go b.stayWithMajority(b.Conn)
	return b, nil
}

// checkServer decides whether the server can be trusted with the log, and whether
// agents may connect to it.
func (b *Bus) checkServer(ctx context.Context, r Remote, public string, keys Keys) error {
	if err := checkVersion(b.Conn.ConnectedServerVersion()); err != nil {
		return err
	}
	storage, err := b.storage(ctx)
	hasOurAccounts := err == nil
	if !hasOurAccounts && !errors.Is(err, nats.ErrNoResponders) {
		return err
	}
	if !hasOurAccounts {
		if err := checkNeedsCredentials(public, r.TLS); err != nil {
			return err
		}
	}
	asking, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	if _, err := b.JetStream.AccountInfo(asking); err != nil {
		return err
	}
	if b.Conn.ConnectedClusterName() == "" {
		b.nodes = 1
	}
	if !hasOurAccounts {
		slog.Warn("this NATS server does not tell whether it syncs every write; " +
			"unless it has `sync_interval: always`, a power loss can undo acknowledged decisions")
		return nil
	}
	for _, node := range storage {
		if err := checkVersion(node.Server.Version); err != nil {
			return fmt.Errorf("%s: %w", node.Server.Name, err)
		}
		if !node.Data.Disabled && !node.Data.Config.SyncAlways {
			return fmt.Errorf("%s does not sync every write, so a power loss could undo acknowledged decisions; "+
				"give its jetstream block `sync_interval: always`", node.Server.Name)
		}
		b.nodes = max(b.nodes, node.clusterSize())
	}
	if keys.issuer != nil {
		b.PublicURL, b.Issuer = public, keys.issuer
	}
	return nil
}

// oldestServer is the first that makes an append conditional on a wildcard
// subject. Older ones ignore the condition, and two decisions can both succeed.
const oldestServer = "v2.11"

func checkVersion(version string) error {
	if version == "" { // The connection has just been lost.
		return nats.ErrDisconnected
	}
	if semver.Compare(semver.MajorMinor("v"+version), oldestServer) < 0 {
		return fmt.Errorf("it is version %.40q, which lets two conflicting decisions both succeed; upgrade it to %s or newer",
			version, oldestServer[1:])
	}
	return nil
}

var errAnonymous = errors.New("it asks for no credentials, so any agent could write approvals into the log; turn its authorization on")

// checkNeedsCredentials connects without any, because a server may announce that it
// wants them and still have an account for clients without. Silence is no refusal.
func checkNeedsCredentials(urls string, t TLS) error {
	conn, err := nats.Connect(urls, append(t.rootCAOptions(), nats.NoReconnect(), nats.Name("skillbus checking that credentials are needed"))...)
	if err == nil {
		conn.Close()
		return errAnonymous
	}
	if netErr, ok := errors.AsType[net.Error](err); ok && netErr.Timeout() || errors.Is(err, nats.ErrNoServers) {
		return err
	}
	return nil
}

// isStarting reports whether err may come from a server that is not up yet.
func isStarting(err error) bool {
	if errors.Is(err, jetstream.ErrJetStreamNotEnabled) || isTLSError(err) {
		return false
	}
	return isTransient(err) || errors.Is(err, nats.ErrNoServers) || errors.Is(err, io.EOF) || errors.As(err, new(net.Error))
}

func isTLSError(err error) bool {
	// This is how crypto/tls reports the other side's alert.
	op, ok := errors.AsType[*net.OpError](err)
	return ok && op.Op == "remote error" || errors.Is(err, nats.ErrTLS) || errors.Is(err, nats.ErrSecureConnWanted)
}

func withRemedy(err error) error {
	switch {
	case errors.Is(err, nats.ErrAuthorization), errors.Is(err, nats.ErrNkeysNotSupported):
		return fmt.Errorf("%w; check the credentials in --nats or --nats-creds, and that the server asks for that kind", err)
	case errors.Is(err, jetstream.ErrJetStreamNotEnabled), errors.Is(err, jetstream.ErrJetStreamNotEnabledForAccount):
		return fmt.Errorf("%w; turn JetStream on for the server and this account", err)
	case isTLSError(err):
		return fmt.Errorf("%w; check --nats-ca, --nats-cert and --nats-key", err)
	case isStarting(err):
		return fmt.Errorf("%w; check --nats, and that most of the cluster's nodes are running", err)
	}
	return err
}
