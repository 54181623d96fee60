package testenv

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/services/internal/bus"
)

// ClusterOptions describe a cluster. The zero value is three nodes and two of
// every worker, each a process of its own.
type ClusterOptions struct {
	Nodes int
	// Workers has the --only of each process. Empty but not nil means none.
	Workers []string
	// Config is the text of skillbus.yaml, and Env is added to every worker's.
	Config string
	Env    []string
	// OwnerToken defaults to the constant of that name.
	OwnerToken string
	// DirectRoutes leaves out the proxies that CutOff needs, for benchmarks.
	DirectRoutes bool
}

// Cluster is the topology of docker-compose.yml as processes on loopback, with
// the same NATS configuration files.
type Cluster struct {
	Nodes   []*Node
	Workers []*Process
	// NATSURL lists every node, and Keys connect to them as a worker.
	NATSURL string
	Keys    bus.Keys

	dir    string
	routes *routeProxy
}

// Node is a NATS server of a Cluster.
type Node struct {
	*Process
	// Data is its --store_dir.
	NATSURL, Data string

	routeAddress string
	routes       *routeProxy
}

// CutOff silences the node's routes until Rejoin. Its clients still reach it.
func (n *Node) CutOff() { n.routes.update(func() { n.routes.cut[n] = true }) }

// Rejoin undoes CutOff.
func (n *Node) Rejoin() { n.routes.update(func() { delete(n.routes.cut, n) }) }

// NewCluster lays a cluster out in dir, and starts none of it. Close it.
func NewCluster(dir string, o ClusterOptions) (c *Cluster, err error) {
	c = &Cluster{dir: dir, routes: newRouteProxy()}
	if c.Keys, err = bus.NewKeys(); err == nil {
		if err = c.addNodes(o); err == nil {
			err = c.addWorkers(o)
		}
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

func (c *Cluster) addNodes(o ClusterOptions) error {
	binary, err := buildNATS()
	if err != nil {
		return err
	}
	var urls []string
	for i := range cmp.Or(o.Nodes, 3) {
		n := &Node{Process: c.process(fmt.Sprint("nats-", i+1), binary), NATSURL: "nats://" + FreeAddress(), routeAddress: FreeAddress(), routes: c.routes}
		c.Nodes, urls = append(c.Nodes, n), append(urls, n.NATSURL)
	}
	c.NATSURL = strings.Join(urls, ",")
	// Nodes pass each other's addresses on, which must not lead round a proxy.
	deadEnd, err := c.routes.listen(func(net.Conn) {})
	if err != nil {
		return err
	}
	password := bus.NewRoutePassword()
	port := func(url string) string { return url[strings.LastIndex(url, ":")+1:] }
	for _, n := range c.Nodes {
		var routes []string
		for _, peer := range c.Nodes {
			address := peer.routeAddress
			if peer != n && !o.DirectRoutes {
				if address, err = c.routes.route(n, peer); err != nil {
					return err
				}
			}
			routes = append(routes, strconv.Quote("nats://route:"+password+"@"+address))
		}
		n.Env = append(c.Keys.Variables(), "SKILLBUS_NATS_ROUTE_PASSWORD="+password,
			"SKILLBUS_NATS_ROUTE_LISTEN="+strconv.Quote(n.routeAddress), "SKILLBUS_NATS_ROUTES=["+strings.Join(routes, ",")+"]")
		n.Data = filepath.Join(c.dir, n.Name)
		n.Args = []string{
			"--config", filepath.Join(Root(), "deploy", "nats", "node.conf"), "--name", n.Name, "--store_dir", n.Data,
			"--addr", "127.0.0.1", "--port", port(n.NATSURL), "--http_port", port(n.URL), "--cluster_advertise", deadEnd,
		}
	}
	return nil
}

func (c *Cluster) addWorkers(o ClusterOptions) error {
	binary, err := Build()
	if err != nil {
		return err
	}
	config := filepath.Join(c.dir, "skillbus.yaml")
	if o.Workers == nil {
		o.Workers = slices.Repeat(bus.Roles(), 2)
	}
	count := map[string]int{}
	for _, roles := range o.Workers {
		count[roles]++
		w := c.process(fmt.Sprint(strings.ReplaceAll(roles, ",", "+"), "-", count[roles]), binary)
		w.Args = []string{"serve", "--only", roles, "--listen", strings.TrimPrefix(w.URL, "http://"), "--data", filepath.Join(c.dir, w.Name), "--config", config}
		w.Env = append([]string{"SKILLBUS_NATS_URL=" + c.NATSURL, "SKILLBUS_NATS_SEED=" + c.Keys.Seed, "SKILLBUS_OWNER_TOKEN=" + cmp.Or(o.OwnerToken, OwnerToken)}, o.Env...)
		c.Workers = append(c.Workers, w)
	}
	return os.WriteFile(config, []byte(o.Config), 0o600)
}

func (c *Cluster) process(name, binary string) *Process {
	return &Process{Name: name, URL: "http://" + FreeAddress(), binary: binary, log: filepath.Join(c.dir, name+".log")}
}

// Processes lists the workers, and then the nodes.
func (c *Cluster) Processes() []*Process {
	all := slices.Clone(c.Workers)
	for _, n := range c.Nodes {
		all = append(all, n.Process)
	}
	return all
}

// Role lists the workers that run a role.
func (c *Cluster) Role(role string) []*Process {
	return slices.DeleteFunc(slices.Clone(c.Workers), func(w *Process) bool { return !strings.Contains(w.Name, role) })
}

// Start starts whatever is not running, and waits until all of it is ready. The
// workers go first, since they must cope with that.
func (c *Cluster) Start(ctx context.Context) error {
	for _, p := range c.Processes() {
		if !p.Running() {
			if err := p.Start(); err != nil {
				return err
			}
		}
	}
	ctx, cancel := context.WithTimeout(ctx, bus.ClusterStartTimeout)
	defer cancel()
	for _, p := range slices.Backward(c.Processes()) {
		if err := p.Ready(ctx); err != nil {
			return err
		}
	}
	return nil
}

// Connect returns a worker's connection, for the caller to close.
func (c *Cluster) Connect(ctx context.Context) (*bus.Bus, error) {
	return bus.Connect(ctx, bus.Remote{URLs: c.NATSURL, Seed: c.Keys.Seed}, time.Minute)
}

// Leader returns the node that leads the log's stream, once one does. It asks
// no node that is cut off, since a deposed leader names itself for a while.
func (c *Cluster) Leader(ctx context.Context) (*Node, error) {
	var urls []string
	for _, n := range c.Nodes {
		if !c.routes.isCut(n) {
			urls = append(urls, n.NATSURL)
		}
	}
	b, err := bus.Connect(ctx, bus.Remote{URLs: strings.Join(urls, ","), Seed: c.Keys.Seed}, time.Minute)
	if err != nil {
		return nil, err
	}
	defer b.Close()
	return bus.Retry(ctx, func(ctx context.Context) (*Node, error) {
		stream, err := b.JetStream.Stream(ctx, events.Stream)
		if err != nil {
			return nil, err
		}
		for _, n := range c.Nodes {
			if group := stream.CachedInfo().Cluster; group != nil && group.Leader == n.Name {
				return n, nil
			}
		}
		return nil, bus.ErrTryAgain
	})
}

// Close kills every process.
func (c *Cluster) Close() {
	for _, p := range c.Processes() {
		p.Kill()
	}
	c.routes.close()
}
