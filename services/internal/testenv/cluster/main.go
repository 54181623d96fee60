// Cluster runs the topology of docker-compose.yml as plain processes on
// loopback, with two of every worker, until it is interrupted. Its data is then
// removed.
//
// Its tests are the fault run. They break such a cluster under load, and check
// what its clients were told against its log. See docs/faults.md.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/skillbus/skillbus/services/internal/app"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

func main() {
	if err := serve(); err != nil {
		fmt.Fprintln(os.Stderr, "cluster:", err)
		os.Exit(2)
	}
}

func serve() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	dir, err := os.MkdirTemp("", "skillbus-cluster-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	fmt.Fprintln(os.Stderr, "Building and starting; data and logs are in", dir)
	token := app.NewToken()
	c, err := testenv.NewCluster(dir, testenv.ClusterOptions{OwnerToken: token})
	if err != nil {
		return err
	}
	defer c.Close()
	if err := c.Start(ctx); err != nil {
		return err
	}
	for _, p := range c.Processes() {
		fmt.Fprintf(os.Stderr, "  %-12s pid %-8d %s\n", p.Name, p.PID(), p.URL)
	}
	fmt.Fprintf(os.Stderr, "Agents and subscribers reach NATS at %s\nCtrl-C stops it all and removes the data. To act as its owner:\n", c.NATSURL)
	fmt.Printf("export SKILLBUS_URL=%s SKILLBUS_TOKEN=%s\n", c.Role("gateway")[0].URL, token)
	<-ctx.Done()
	return nil
}
