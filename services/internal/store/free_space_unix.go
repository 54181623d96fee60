//go:build unix

package store

import "golang.org/x/sys/unix"

func statDisk(dir string) (free, total int64, err error) {
	var fs unix.Statfs_t
	err = unix.Statfs(dir, &fs)
	block := int64(fs.Bsize) //nolint:unconvert // Its type differs between systems.
	return int64(fs.Bavail) * block, int64(fs.Blocks) * block, err
}
