package runner

import (
	"os"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// minSecretLength is the shortest value that is looked for in other variables.
const minSecretLength = 16

// Environment returns this process's variables less owners' and workers'
// secrets: skillbus's own, those that the configuration file names, and any
// other that holds the same value as one of these, or one of the given values.
func Environment(configFile string, values ...string) []string {
	names := append(namedSecrets(configFile), "SKILLBUS_OWNER_TOKEN", "SKILLBUS_NATS_URL", "SKILLBUS_NATS_SEED", "SKILLBUS_NATS_ROUTE_PASSWORD")
	for _, name := range names {
		values = append(values, strings.TrimSpace(os.Getenv(name)))
	}
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, value, _ := strings.Cut(variable, "=")
		return strings.HasPrefix(name, "OTEL_EXPORTER_OTLP_") && strings.HasSuffix(name, "HEADERS") ||
			slices.ContainsFunc(names, func(secret string) bool { return strings.EqualFold(name, secret) }) ||
			slices.ContainsFunc(values, func(secret string) bool { return len(secret) >= minSecretLength && strings.Contains(value, secret) })
	})
}

// namedSecrets returns the value of every destination's key that ends in _env.
// It does not validate the file, since a runner needs nothing else from it.
func namedSecrets(configFile string) (names []string) {
	var config struct{ Notify []map[string]string }
	data, _ := os.ReadFile(configFile)
	_ = yaml.Unmarshal(data, &config) // A key whose value is a list is an error, and is passed over.
	for _, destination := range config.Notify {
		for key, name := range destination {
			if strings.HasSuffix(key, "_env") {
				names = append(names, name)
			}
		}
	}
	return names
}
