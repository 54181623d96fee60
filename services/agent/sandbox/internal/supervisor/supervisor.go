// Package supervisor is the first process in a sandbox. Any program that imports it
// becomes the supervisor when it is started with [Arg].
//
// The caller and the supervisor share a socket, the lifeline. The caller sends the
// [Process] to start, which keeps its secrets out of every command line. When the
// caller's end closes, by choice or by kill -9, the supervisor ends the process.
//
// The package imports little, and not net, so that it is initialized before most
// of the program. That saves most of the cost of starting it.
package supervisor

import "time"

const (
	// Arg is the first of two arguments. The second is a port on 127.0.0.1, or 0.
	// The supervisor listens there, and sends the socket over the lifeline.
	Arg = "__sandbox-supervisor"
	// GracePeriod is the time between SIGTERM and SIGKILL.
	GracePeriod = 2 * time.Second
)

// Process is what the supervisor starts. It is sent as JSON.
type Process struct {
	Path, Dir string
	Args, Env []string
}
