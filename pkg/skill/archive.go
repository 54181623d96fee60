package skill

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
)

const (
	tarBlock   = 512
	tarTrailer = 2 * tarBlock
	// A long or non-ASCII path takes an extended header and up to two blocks.
	longPathOverhead = 3 * tarBlock
	// The header, the path and the padding after the data.
	maxEntryOverhead = tarBlock + longPathOverhead + tarBlock
)

// Pack returns the bundle as an uncompressed tar with no times or owners, so
// equal bundles give equal bytes. It panics on a path that [NewBundle] refuses.
func (b *Bundle) Pack() []byte {
	size := tarTrailer
	for _, f := range b.Files {
		size += 2*tarBlock + len(f.Data)
		if len(f.Path) > 100 || strings.ContainsFunc(f.Path, notASCII) {
			size += longPathOverhead
		}
	}
	archive := bytes.NewBuffer(make([]byte, 0, size))
	w := tar.NewWriter(archive)
	for _, f := range b.Files {
		if err := w.WriteHeader(&tar.Header{Typeflag: tar.TypeReg, Name: f.Path, Mode: int64(f.mode()), Size: int64(len(f.Data))}); err != nil {
			panic(fmt.Sprintf("skill: packing %q: %v", f.Path, err))
		}
		_, _ = w.Write(f.Data) // a buffer takes every write
	}
	_ = w.Close()
	return archive.Bytes()
}

// Unpack reads an uncompressed tar of one skill, from [Bundle.Pack] or from
// `tar -C dir -c .`. The files' data are slices of archive.
func Unpack(archive []byte) (*Bundle, error) {
	if len(archive) > MaxArchiveSize {
		return nil, tooLarge("")
	}
	var files []File
	rest := bytes.NewReader(archive)
	r := tar.NewReader(rest)
	end := 0 // of the last file's data
	for range maxEntries {
		h, err := r.Next()
		start := len(archive) - rest.Len()
		switch {
		case errors.Is(err, io.EOF) && start-end >= tarTrailer && bytes.Equal(archive[start-tarTrailer:start], make([]byte, tarTrailer)):
			return NewBundle(files)
		case err != nil: // the reader takes an archive that is cut between files for a whole one
			return nil, notATar(err)
		}
		f := File{Path: strings.TrimPrefix(h.Name, "./"), Executable: h.Mode&0o100 != 0}
		switch {
		case h.Typeflag == tar.TypeDir || h.Typeflag == tar.TypeXGlobalHeader:
			continue
		case localPart(f.Path) != "": // left out, whatever it is
		case h.Typeflag != tar.TypeReg || isSparse(h):
			return nil, fileErrorf("", "%s is a link, a device or a sparse file; an archive may hold only plain files (tar --dereference --hard-dereference stores links as files)", quote(f.Path))
		case h.Size > int64(rest.Len()):
			return nil, notATar(io.ErrUnexpectedEOF)
		default:
			end = start + int(h.Size)
			f.Data = archive[start:end:end]
		}
		files = append(files, f)
	}
	return nil, tooManyFiles("")
}

func isSparse(h *tar.Header) bool {
	for key := range h.PAXRecords {
		if strings.HasPrefix(key, "GNU.sparse.") {
			return true
		}
	}
	return false
}

func notATar(cause error) error {
	return fileErrorf("", "the archive is not a whole, uncompressed tar (%v); make one with: tar -C FOLDER -cf skill.tar .", cause)
}
