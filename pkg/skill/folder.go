package skill

import (
	"errors"
	"io/fs"
	"os"
	"path"
)

// Read bundles the skill in dir as a draft. It leaves out secrets, dependencies,
// litter, bytecode and whatever git ignores.
//
// A link is stored as its target's bytes. It is refused if it leads outside dir,
// except to the same path under [SourceDir]. A skill that is over a limit is
// refused before any file is read. The path in an [*Error] starts with dir.
func Read(dir string) (*Bundle, error) {
	return Baseline{}.Read(dir)
}

func allFiles(string) bool { return true }

// read checks the whole folder, and bundles the wanted files.
func read(v volume, dir string, wanted func(path string) bool, skip skipFunc) (*Bundle, error) {
	l, err := list(v, dir, skip)
	if err != nil {
		return nil, err
	}
	defer l.close()
	for _, e := range l.entries {
		if e.err != nil {
			return nil, e.err
		}
	}
	var files []File
	for _, e := range l.entries {
		if !wanted(e.path) {
			continue
		}
		f, err := e.read()
		if err != nil {
			return nil, err
		}
		files = append(files, f)
	}
	b, err := NewBundle(files)
	if err != nil {
		return nil, err
	}
	b.LeftOut = l.leftOut
	return b, nil
}

// Walk calls visit with each file in dir, one at a time. It leaves out only what
// [IsLocal] names, so that a .gitignore hides nothing from a scan. Where
// [Read] would fail, visit gets the error and a File with only its Path, and the
// walk goes on unless visit returns an error. It ends at the first file past
// [MaxFiles]. Paths are relative to dir.
func Walk(dir string, visit func(File, error) error) (leftOut []string, err error) {
	l, err := list(disk{}, dir, func(string, bool) bool { return false })
	if err != nil {
		return nil, err
	}
	defer l.close()
	for _, e := range l.entries {
		if err := visit(e.read()); err != nil {
			return l.leftOut, err
		}
	}
	return l.leftOut, nil
}

func (e entry) read() (File, error) {
	if e.err != nil {
		return File{Path: e.path}, e.err
	}
	data, err := e.root.read(e.source, e.info.Size())
	if err != nil {
		return File{Path: e.path}, err
	}
	return File{Path: e.path, Data: data, Executable: e.info.Mode()&0o100 != 0}, nil
}

// Write creates dir and puts the bundle's files in it, byte for byte and with
// their executable bits. It replaces no file and follows no link out of dir.
func (b *Bundle) Write(dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	made := "."
	for _, f := range b.Files {
		if folder := path.Dir(f.Path); folder != made {
			if err := root.MkdirAll(folder, 0o755); err != nil {
				return err
			}
			made = folder
		}
		out, err := root.OpenFile(f.Path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, fs.FileMode(f.mode()))
		if err != nil {
			return err
		}
		_, err = out.Write(f.Data)
		if err := errors.Join(err, out.Close()); err != nil {
			return err
		}
	}
	return nil
}
