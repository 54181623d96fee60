package skill

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// volume is where skills' folders lie: the disk, or a [Tree].
type volume interface {
	readDir(dir string) ([]fs.DirEntry, error)
	stat(path string) (fs.FileInfo, error)
	// realPath resolves every link in path.
	realPath(path string) (string, error)
	openRoot(dir string) (root, error)
}

// root is a folder that no path leads out of.
type root interface {
	Name() string
	Stat(path string) (fs.FileInfo, error)
	Close() error
	// list need return no more than maxEntries and one.
	list(dir string) ([]fs.FileInfo, error)
	read(path string, size int64) ([]byte, error)
}

type disk struct{}

func (disk) readDir(dir string) ([]fs.DirEntry, error) { return os.ReadDir(dir) }
func (disk) stat(path string) (fs.FileInfo, error)     { return os.Stat(path) }

func (disk) realPath(path string) (string, error) {
	abs, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(abs)
}

func (disk) openRoot(dir string) (root, error) {
	opened, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	return diskRoot{opened}, nil
}

type diskRoot struct{ *os.Root }

func (r diskRoot) list(dir string) ([]fs.FileInfo, error) {
	folder, err := r.OpenFile(dir, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	infos, err := folder.Readdir(maxEntries + 1)
	if errors.Is(err, io.EOF) {
		return infos, nil
	}
	return infos, err
}

// read fails if the file has changed since it was listed. The root stops a new
// link from leading outside, and O_NONBLOCK stops a new pipe from blocking.
func (r diskRoot) read(path string, size int64) ([]byte, error) {
	in, err := r.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	data := make([]byte, size+1)
	n, err := 0, error(nil)
	if now, statErr := in.Stat(); statErr == nil && now.Mode().IsRegular() {
		n, err = io.ReadFull(in, data)
	}
	switch {
	case err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF):
		return nil, err
	case err == nil || int64(n) != size:
		return nil, &fs.PathError{Op: "read", Path: in.Name(), Err: errors.New("the file changed while it was being read; try again")}
	}
	return data[:n:n], nil
}
