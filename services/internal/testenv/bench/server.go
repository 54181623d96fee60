package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	natsconf "github.com/skillbus/skillbus/deploy/nats"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

// The agents of a testServer. The library holds most of a filled store's skills.
const (
	agentName   = "builder"
	libraryName = "library"
)

// testServer is one skillbus process with every role: on its embedded NATS server, or
// on a cluster.
type testServer struct {
	bench
	server  *testenv.Process
	cluster *testenv.Cluster
	natsURL string

	owner, agent, library    *client.Client
	agentToken, libraryToken string
}

// startServer returns a running testServer with an empty store. Close it.
func (b bench) startServer(nodes int) *testServer {
	if nodes > 1 {
		return b.startCluster(nodes, strings.Join(bus.Roles(), ","))
	}
	r := b.newServer()
	var err error
	r.server, r.natsURL, err = testenv.NewEmbedded(r.dir)
	check(err)
	return r.open(r.start)
}

// startCluster is startServer with the roles of each process. The first is the server.
func (b bench) startCluster(nodes int, workers ...string) *testServer {
	r := b.newServer()
	r.cluster = must(testenv.NewCluster(r.dir, testenv.ClusterOptions{Nodes: nodes, Workers: workers, DirectRoutes: true}))
	r.server, r.natsURL = r.cluster.Workers[0], r.cluster.NATSURL
	if nodes == 1 {
		// With the cluster's configuration, a lone node would wait for peers.
		node, config := r.cluster.Nodes[0], r.path("lone.conf")
		check(os.WriteFile(config, []byte(natsconf.Accounts+"\njetstream {sync_interval: always}\n"), 0o600))
		node.Args[slices.Index(node.Args, "--config")+1] = config
		at := slices.Index(node.Args, "--cluster_advertise")
		node.Args = slices.Delete(node.Args, at, at+2)
	}
	return r.open(func() { check(r.cluster.Start(r.ctx)) })
}

func (b bench) newServer() *testServer {
	b.dir = must(os.MkdirTemp(b.dir, "rig-"))
	return &testServer{bench: b}
}

func (r *testServer) open(start func()) *testServer {
	defer func() {
		if r.library == nil {
			r.close()
		}
	}()
	start()
	r.owner = client.New(r.server.URL, testenv.OwnerToken)
	r.agentToken, r.libraryToken = r.newAgent(agentName), r.newAgent(libraryName)
	r.agent, r.library = client.New(r.server.URL, r.agentToken), client.New(r.server.URL, r.libraryToken)
	return r
}

func (r *testServer) newAgent(name string) (token string) {
	return must(r.owner.CreateToken(r.ctx, api.TokenRequest{Name: name, Role: api.Agent})).Secret
}

func (r *testServer) start() {
	check(r.server.Start())
	check(r.server.Ready(r.ctx))
}

func (r *testServer) stop() {
	if r.server.Running() {
		r.server.Stop()
	}
}

func (r *testServer) close() {
	r.stop()
	if r.cluster != nil {
		r.cluster.Close()
	}
	check(os.RemoveAll(r.dir))
}

// connect gives a bare program the stopped server's NATS, set up just as it was.
func (r *testServer) connect() *bus.Bus {
	if r.cluster != nil {
		return must(r.cluster.Connect(r.ctx))
	}
	return must(bus.Embed(r.dir, "127.0.0.1:0", bus.TLS{}))
}

// connectUnsynced is connect for filling a store, which is not measured. A
// cluster syncs all the same, but in batches.
func (r *testServer) connectUnsynced() (js jetstream.JetStream, disconnect func()) {
	if r.cluster != nil {
		b := r.connect()
		return b.JetStream, b.Close
	}
	keys := must(bus.NewKeys())
	options := &server.Options{DontListen: true, NoSigs: true, JetStream: true, StoreDir: r.dir}
	check(options.ProcessConfigString(strings.Join(append(keys.Variables(), natsconf.Accounts), "\n")))
	srv := must(server.NewServer(options))
	srv.Start()
	r.waitFor("NATS", func() bool { return srv.ReadyForConnections(time.Second) })
	conn := must(nats.Connect("", nats.InProcessServer(srv), keys.Option()))
	return must(jetstream.New(conn)), func() {
		conn.Close()
		srv.Shutdown()
		srv.WaitForShutdown()
	}
}

func (r *testServer) path(elements ...string) string {
	return filepath.Join(r.dir, filepath.Join(elements...))
}
