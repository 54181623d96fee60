package bus_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/nats-io/nkeys"

	natsconf "github.com/skillbus/skillbus/deploy/nats"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

const (
	password = "hunter2"
	oneUser  = "jetstream: enabled\nauthorization {user: worker, password: " + password + "}\n"
)

// natsServer runs somebody else's NATS server, and returns its address.
func natsServer(t *testing.T, config string) string {
	t.Helper()
	options := &server.Options{Host: "127.0.0.1", Port: server.RANDOM_PORT}
	if err := options.ProcessConfigString(config); err != nil {
		t.Fatal(err)
	}
	options.StoreDir = t.TempDir()
	return testenv.StartNATS(t, options).Addr().String()
}

func file(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "file")
	return testenv.Must(path, os.WriteFile(path, []byte(content), 0o600))(t)
}

func mustConnect(t *testing.T, r bus.Remote) *bus.Bus {
	t.Helper()
	b, err := bus.Connect(t.Context(), r, time.Minute)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(b.Close)
	return b
}

func mustRefuse(t *testing.T, r bus.Remote, want string) {
	t.Helper()
	wait := time.Minute
	if want == "nodes are running" { // This refusal alone comes when the wait is over.
		wait = time.Second
	}
	b, err := bus.Connect(t.Context(), r, wait)
	if err == nil {
		b.Close()
		t.Errorf("%s was accepted", r.URLs)
	} else if !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter") {
		t.Errorf("%s: want %q and no password in: %v", r.URLs, want, err)
	}
}

func TestAServerThatIsSlowToAdmitAnyoneIsRefused(t *testing.T) {
	t.Parallel()
	address := natsServer(t, "jetstream: enabled")
	proxy := testenv.Must(net.Listen("tcp", "127.0.0.1:0"))(t)
	defer proxy.Close()
	go func() {
		for n := 1; ; n++ {
			near, err := proxy.Accept()
			if err != nil {
				return
			}
			defer near.Close()
			// The second connection is the one without credentials, and hears nothing.
			if far, err := net.Dial("tcp", address); err == nil && n != 2 {
				defer far.Close()
				go func() { _, _ = io.Copy(far, near) }()
				go func() { _, _ = io.Copy(near, far) }()
			}
		}
	}()
	mustRefuse(t, bus.Remote{URLs: proxy.Addr().String()}, "asks for no credentials")
}

func TestUnsafeServersAreRefused(t *testing.T) {
	t.Parallel()
	for config, want := range map[string]string{
		"jetstream: enabled":                "asks for no credentials",
		oneUser[len("jetstream: enabled"):]: "turn JetStream on",
		"jetstream: enabled\nauthorization {users: [{user: worker, password: hunter2}]}\nno_auth_user: worker": "asks for no credentials",
		"jetstream: enabled\nauthorization {user: worker, password: another}":                                  "check the credentials",
	} {
		mustRefuse(t, bus.Remote{URLs: "nats://worker:" + password + "@" + natsServer(t, config)}, want)
	}
	// This one says that it wants credentials, and lets anyone in.
	mustRefuse(t, bus.Remote{URLs: natsServer(t, "jetstream: enabled\naccounts {$SYS {users: [{user: admin, password: x}]}}")}, "asks for no credentials")

	keys := testenv.Must(bus.NewKeys())(t)
	unsynced := strings.Join(append(keys.Variables(), "jetstream: enabled", natsconf.Accounts), "\n")
	mustRefuse(t, bus.Remote{URLs: natsServer(t, unsynced), Seed: keys.Seed}, "sync_interval: always")
}

func TestNoErrorShowsAPassword(t *testing.T) {
	t.Parallel()
	address := natsServer(t, oneUser)
	for _, typed := range []string{"hunter/2", "1/hunter", "hunter#2", "1?hunter", "hunter%zz", "1,hunter", "hunter 2"} {
		mustRefuse(t, bus.Remote{URLs: "nats://worker:" + typed + "@" + address}, "--nats wants")
	}
	mustRefuse(t, bus.Remote{URLs: "http://worker:hunter2@" + address}, "--nats wants")
	mustRefuse(t, bus.Remote{URLs: "hunter2@" + address}, "check the credentials")
	mustRefuse(t, bus.Remote{URLs: "nats://worker:hunter2@" + testenv.FreeAddress()}, "nodes are running")
	mustRefuse(t, bus.Remote{URLs: address, CredsFile: file(t, password)}, "holds no NATS user's seed")
}

func TestSingleAccountServer(t *testing.T) {
	t.Parallel()
	urls := fmt.Sprintf("nats://worker:%s@%s, %s", password, testenv.FreeAddress(), natsServer(t, oneUser))
	s := testenv.Serve(t, testenv.Options{Env: []string{"SKILLBUS_NATS_URL=" + urls}})
	s.Submit(s.Agent(), testenv.Skill("hello", "", "Say hello."))
	s.Approve("hello")
	if issued := testenv.Must(s.Owner().CreateToken(t.Context(), api.TokenRequest{Name: "audit", Role: api.Subscriber}))(t); issued.NATSURL != "" {
		t.Errorf("a subscriber is sent to %s", issued.NATSURL)
	}
	if output := s.Output(); !strings.Contains(output, "sync_interval: always") || strings.Contains(output, password) {
		t.Errorf("want a warning and no password in:\n%s", output)
	}
}

func TestSeedFile(t *testing.T) {
	t.Parallel()
	keys := testenv.Must(bus.NewKeys())(t)
	address := natsServer(t, "jetstream: enabled\nauthorization {users: [{nkey: "+keys.WorkerKey+"}]}")
	for _, saved := range []string{keys.Seed, keys.Seed + "\n", "\ufeff " + keys.Seed + "\r\n"} {
		mustConnect(t, bus.Remote{URLs: address, CredsFile: file(t, saved)})
	}
}

func TestCredsFile(t *testing.T) {
	t.Parallel()
	public := func(k nkeys.KeyPair) string { return testenv.Must(k.PublicKey())(t) }
	operator, system := testenv.Must(nkeys.CreateOperator())(t), testenv.Must(nkeys.CreateAccount())(t)
	account, user := testenv.Must(nkeys.CreateAccount())(t), testenv.Must(nkeys.CreateUser())(t)
	claims := jwt.NewAccountClaims(public(account))
	claims.Limits.DiskStorage = jwt.NoLimit
	address := natsServer(t, fmt.Sprintf("jetstream: enabled\noperator: %q\nsystem_account: %s\nresolver: MEMORY\nresolver_preload {%[2]s: %q, %s: %q}",
		testenv.Must(jwt.NewOperatorClaims(public(operator)).Encode(operator))(t),
		public(system), testenv.Must(jwt.NewAccountClaims(public(system)).Encode(operator))(t),
		public(account), testenv.Must(claims.Encode(operator))(t)))
	creds := string(testenv.Must(jwt.FormatUserConfig(testenv.Must(jwt.NewUserClaims(public(user)).Encode(account))(t), testenv.Must(user.Seed())(t)))(t))
	for _, saved := range []string{creds, strings.ReplaceAll(creds, "\n", "\r\n")} {
		b := mustConnect(t, bus.Remote{URLs: address, CredsFile: file(t, saved)})
		testenv.Must(b.Stream(t.Context(), jetstream.StreamConfig{Name: "S"}))(t)
	}
}

func TestReplicasFitATwoNodeCluster(t *testing.T) {
	t.Parallel()
	check := func(t *testing.T, b *bus.Bus) {
		if n := testenv.Must(b.Stream(t.Context(), jetstream.StreamConfig{Name: "S"}))(t).CachedInfo().Config.Replicas; n != 2 {
			t.Errorf("%d replicas", n)
		}
	}
	t.Run("shipped configuration", func(t *testing.T) {
		t.Parallel()
		c := testenv.StartCluster(t, testenv.ClusterOptions{Nodes: 2, Workers: []string{}})
		check(t, mustConnect(t, bus.Remote{URLs: c.NATSURL, Seed: c.Keys.Seed}))
	})
	t.Run("somebody else's", func(t *testing.T) {
		t.Parallel()
		routes := []string{testenv.FreeAddress(), testenv.FreeAddress()}
		var address string
		for i, route := range routes {
			address = natsServer(t, fmt.Sprintf("%sserver_name: n%d\ncluster {name: two, listen: %q, routes: [%q, %q]}", oneUser, i, route, "nats://"+routes[0], "nats://"+routes[1]))
		}
		check(t, mustConnect(t, bus.Remote{URLs: "worker:" + password + "@" + address}))
	})
}

// withVersion relays a server's connections, and changes the version that it announces.
func withVersion(t *testing.T, address, version string) string {
	listener := testenv.Must(net.Listen("tcp", "127.0.0.1:0"))(t)
	t.Cleanup(func() { listener.Close() })
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			upstream, err := net.Dial("tcp", address)
			if err != nil {
				return
			}
			go func() {
				defer upstream.Close()
				_, _ = io.Copy(upstream, client)
			}()
			go func() {
				for lines := bufio.NewScanner(upstream); lines.Scan(); {
					line := lines.Text()
					if strings.HasPrefix(line, "INFO ") {
						line = strings.Replace(line, server.VERSION, version, 1)
					}
					fmt.Fprint(client, line, "\r\n")
				}
			}()
		}
	}()
	return listener.Addr().String()
}

func TestAServerWithoutConditionalWildcardAppendsIsRefused(t *testing.T) {
	t.Parallel()
	address := natsServer(t, oneUser)
	remote := func(version string) bus.Remote {
		return bus.Remote{URLs: "worker:" + password + "@" + withVersion(t, address, version)}
	}
	for _, old := range []string{"2.9.25", "2.10.29", "1.12.0"} {
		mustRefuse(t, remote(old), "upgrade it to 2.11 or newer")
	}
	for _, good := range []string{"2.11.0", "2.11.0-RC.5", "3.0.0"} {
		mustConnect(t, remote(good))
	}
}
