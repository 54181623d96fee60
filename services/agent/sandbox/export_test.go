package sandbox

import "testing"

// AddSystemFolder makes dir one of the system's for a test, as root finds those.
func AddSystemFolder(t *testing.T, dir string) {
	paths, secrets := systemPaths, systemSecrets
	t.Cleanup(func() { systemPaths, systemSecrets = paths, secrets })
	found := privateIn(dir, -1)
	systemPaths, systemSecrets = append([]string{dir}, paths...), func() []string { return found }
}
