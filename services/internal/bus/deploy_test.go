package bus_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"gopkg.in/yaml.v3"

	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

// No test runs containers, so this one checks where the files meet.
func TestComposeFileConfiguresANode(t *testing.T) {
	secrets := map[string]string{}
	for line := range strings.Lines(testenv.Run(t, nil, "token", "cluster").Stdout) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		secrets[name] = value
	}
	var compose struct {
		Services map[string]struct {
			Image       string
			Environment map[string]string
		}
	}
	text := os.Expand(string(testenv.Must(os.ReadFile(filepath.Join(testenv.Root(), "docker-compose.yml")))(t)), func(reference string) string {
		name, _, _ := strings.Cut(reference, ":?")
		if secrets[name] == "" {
			t.Errorf("token cluster does not print %s", name)
		}
		return secrets[name]
	})
	if err := yaml.Unmarshal([]byte(text), &compose); err != nil {
		t.Fatal(err)
	}
	for _, role := range bus.Roles() {
		if compose.Services[role].Environment["SKILLBUS_NATS_SEED"] == "" {
			t.Errorf("no service can run the %s", role)
		}
	}

	node := compose.Services["nats-1"]
	pods := string(testenv.Must(os.ReadFile(filepath.Join(testenv.Root(), "deploy", "kubernetes", "nats.yaml")))(t))
	if image := "nats:" + server.VERSION + "-alpine"; node.Image != image || !strings.Contains(pods, image) {
		t.Errorf("the tests run NATS %s, so the deployments must name %s", server.VERSION, image)
	}
	for name, value := range node.Environment {
		t.Setenv(name, value)
		if !strings.Contains(pods, "name: "+name) {
			t.Errorf("the pods lack %s", name)
		}
	}
	options := testenv.Must(server.ProcessConfigFile(filepath.Join(testenv.Root(), "deploy", "nats", "node.conf")))(t)
	if !options.SyncAlways || len(options.Routes) != 3 || options.Cluster.Port != 6222 || options.Cluster.Password != secrets["SKILLBUS_NATS_ROUTE_PASSWORD"] {
		t.Errorf("a node has sync %v, routes %v and port %d", options.SyncAlways, options.Routes, options.Cluster.Port)
	}
}
