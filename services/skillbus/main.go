// Skillbus is the gate between the skills that agents write and the skills
// that they run. This binary holds every command and the wiring of the server.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/skillbus/skillbus/services/skillbus/server"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal asks for a clean stop; a second one ends the process.
	context.AfterFunc(ctx, func() {
		stop()
		time.Sleep(server.StopTimeout)
		os.Exit(2) // No message, since a blocked terminal may be the cause.
	})
	os.Exit(report(rootCommand().ExecuteContext(ctx)))
}
