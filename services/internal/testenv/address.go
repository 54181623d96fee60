package testenv

import (
	"fmt"
	"math/rand/v2"
	"net"
	"sync"
)

// reservations keeps the sockets open: the collector would close them.
var reservations sync.Map

// FreeAddress returns a loopback address that nothing listens on, and that no
// other call gets while this process lives, even in another package's tests. Its
// port is below those that the system hands out, so it stays free across a restart.
func FreeAddress() string {
	for {
		if address := fmt.Sprint("127.0.0.1:", 10000+rand.IntN(22000)); reserve(address) {
			return address
		}
	}
}

// reserve claims a free TCP address by holding the UDP port of the same number.
// That is a lock which every process sees, and which the system drops on any exit.
func reserve(address string) bool {
	lock, err := net.ListenPacket("udp", address)
	if err != nil {
		return false
	}
	reservations.Store(address, lock)
	listener, err := net.Listen("tcp", address)
	return err == nil && listener.Close() == nil
}
