package telemetry

import "runtime/debug"

// release is set by the linker when a release is packaged.
var release string

// Version returns the release, or else what the go command knew of the checkout.
func Version() string {
	if build, ok := debug.ReadBuildInfo(); ok && release == "" {
		return build.Main.Version
	}
	return release
}
