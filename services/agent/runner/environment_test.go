package runner_test

import (
	"slices"
	"testing"

	"github.com/skillbus/skillbus/services/agent/runner"
)

func TestNoCommandInheritsAClustersSecrets(t *testing.T) {
	variables := [][2]string{
		{"SKILLBUS_NATS_SEED", "the-seed-of-the-workers"},
		{"SKILLBUS_NATS_ROUTE_PASSWORD", "the-password-of-the-nodes"},
		{"ROUTES", "nats://route:the-password-of-the-nodes@node"},
		{"HARMLESS", "yes"},
	}
	for _, v := range variables {
		t.Setenv(v[0], v[1])
	}
	for _, v := range variables {
		if inherited := slices.Contains(runner.Environment(""), v[0]+"="+v[1]); inherited != (v[0] == "HARMLESS") {
			t.Errorf("%s is inherited: %t", v[0], inherited)
		}
	}
}
