package daemon

import (
	"fmt"
	"os"
	"time"

	"github.com/gofrs/flock"

	"github.com/skillbus/skillbus/services/agent/connect"
	"github.com/skillbus/skillbus/services/skillbus/datadir"
)

// Each process that looks after a data folder's connections shares one of these locks,
// by whose server it uses.
const (
	ownServerLock   = "connections-local.lock"
	otherServerLock = "connections-remote.lock"
)

// claimAttempts outlast another process's look at the same lock.
const claimAttempts = 50

// ClaimConnections keeps a data folder's own server and another machine's from both
// looking after its connections, since each would remove the other's skills. Any number
// of processes may do it for the same one.
func ClaimConnections(data datadir.Dir, forOwnServer bool) (release func(), err error) {
	mine, theirs := ownServerLock, otherServerLock
	inUse := "skillbus service run is keeping the connections in %s for another server; " +
		"give this one a folder of its own with --data, or stop that with skillbus service uninstall"
	if !forOwnServer {
		mine, theirs = theirs, mine
		inUse = "skillbus serve is keeping the connections in %s; " +
			"stop it, or set SKILLBUS_DATA to another folder and connect again"
	}
	if err := os.MkdirAll(string(data), 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(data.Path(mine))
	_ = lock.RLock() // A file system without locks goes unguarded.
	release = func() { _ = lock.Close() }
	if isHeld(data.Path(theirs)) {
		release()
		return nil, fmt.Errorf(inUse, data)
	}
	if server := remoteServer(data); forOwnServer && server != "" {
		release()
		return nil, fmt.Errorf("the agents connected in %s get their skills from %s; "+
			"give this server a folder of its own with --data, or run skillbus connect --undo for each", data, server)
	}
	return release, nil
}

// remoteServer returns the other server that a service was set up for, even if that is
// stopped. A folder in which a server has run belongs to that one.
func remoteServer(data datadir.Dir) (url string) {
	if data.Read(datadir.URLFile) != "" {
		return ""
	}
	connections, _ := connect.Connections(string(data)) // Their sync reports a damaged file.
	for _, c := range connections {
		if data.RemoteToken(c.Server) != "" {
			return c.Server
		}
	}
	return ""
}

func isHeld(path string) bool {
	lock := flock.New(path)
	defer lock.Close()
	for range claimAttempts {
		if locked, err := lock.TryLock(); locked || err != nil {
			return false
		}
		time.Sleep(20 * time.Millisecond)
	}
	return true
}
