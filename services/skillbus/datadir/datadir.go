// Package datadir finds the server's data folder, and reads and writes its small files.
package datadir

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Dir is where a server keeps its data, and where commands on the same
// machine find it.
type Dir string

// The files that commands read. None holds an owner's rights, since agents can read them.
const (
	AgentTokenFile = "agent.token"
	URLFile        = "url"
	// RemoteTokenFile holds another server's address, and an agent's token for it.
	RemoteTokenFile = "remote.token"
)

// Find returns the folder that a flag names, or else the default one.
func Find(flag string) (Dir, error) {
	if dir := cmp.Or(flag, os.Getenv("SKILLBUS_DATA")); dir != "" {
		dir, err := filepath.Abs(dir)
		return Dir(dir), err
	}
	dir, err := os.UserConfigDir()
	if err != nil {
		return "", fmt.Errorf("there is no default data folder (%w); set SKILLBUS_DATA", err)
	}
	return Dir(filepath.Join(dir, "skillbus")), nil
}

// Default is the default folder for a caller that can do without one. It is "" if
// there is none, and then has no files.
func Default() Dir {
	dir, _ := Find("")
	return dir
}

// Path returns the path of a file in the folder.
func (d Dir) Path(name string) string { return filepath.Join(string(d), name) }

// ConfigFile returns the file that a flag names, or else the folder's own.
func (d Dir) ConfigFile(flag string) string { return cmp.Or(flag, d.Path("skillbus.yaml")) }

// Read returns the one line of a file, or "" if it cannot be had.
func (d Dir) Read(name string) string {
	if d == "" {
		return ""
	}
	data, _ := os.ReadFile(d.Path(name))
	return strings.TrimSpace(string(data))
}

// Write returns once the file is on disk.
func (d Dir) Write(name, line string) error {
	file, err := os.OpenFile(d.Path(name), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(file, line)
	return errors.Join(err, file.Sync(), file.Close())
}

// RemoteToken returns the token that is kept for the server at url, or "".
func (d Dir) RemoteToken(url string) string {
	if server, token, _ := strings.Cut(d.Read(RemoteTokenFile), " "); server == url {
		return token
	}
	return ""
}

// SaveRemoteToken replaces the token that is kept for another server.
func (d Dir) SaveRemoteToken(url, token string) error {
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return err
	}
	return d.Write(RemoteTokenFile, url+" "+token)
}
