package testenv

import (
	"fmt"
	"math/rand/v2"
	"net"
	"sync"
)

var usedAddresses sync.Map

// FreeAddress returns a loopback address that nothing listens on. Its port is
// below those that the system hands out, so it stays free across a restart. It
// never gives the same one twice: a cluster takes many before it listens on any.
func FreeAddress() string {
	for {
		address := fmt.Sprint("127.0.0.1:", 10000+rand.IntN(22000))
		if _, taken := usedAddresses.LoadOrStore(address, true); taken {
			continue
		}
		if listener, err := net.Listen("tcp", address); err == nil {
			listener.Close()
			return address
		}
	}
}
