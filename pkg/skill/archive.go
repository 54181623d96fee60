package skill

import (
	"archive/tar"
	"bytes"
	"crypto/sha256"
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
	archive := bytes.NewBuffer(make([]byte, 0, b.PackedSize()))
	_ = b.PackTo(archive) // a buffer takes every write
	return archive.Bytes()
}

// PackTo writes what [Bundle.Pack] returns, without a copy of the files.
func (b *Bundle) PackTo(w io.Writer) error {
	archive := tar.NewWriter(w)
	for _, f := range b.Files {
		if err := archive.WriteHeader(&tar.Header{Typeflag: tar.TypeReg, Name: f.Path, Mode: int64(f.mode()), Size: int64(len(f.Data))}); err != nil {
			return fmt.Errorf("packing %q: %w", f.Path, err)
		}
		if _, err := archive.Write(f.Data); err != nil {
			return err
		}
	}
	return archive.Close()
}

// PackedSize is the length of what [Bundle.Pack] returns, and panics as that does.
func (b *Bundle) PackedSize() int64 {
	var size byteCount
	if err := b.PackTo(&size); err != nil {
		panic("skill: " + err.Error())
	}
	return int64(size)
}

type byteCount int64

func (n *byteCount) Write(p []byte) (int, error) {
	*n += byteCount(len(p))
	return len(p), nil
}

// PackedDigest returns the digest of the bundle that [Bundle.Pack] made an archive
// of, and holds none of its files. It does not check them as [Unpack] does, so its
// use is to be compared with a known digest.
func PackedDigest(archive io.Reader) (string, error) {
	r, sum, buffer := tar.NewReader(archive), sha256.New(), make([]byte, 32<<10)
	for {
		h, err := r.Next()
		if errors.Is(err, io.EOF) {
			return formatDigest(sum), nil
		} else if err != nil {
			return "", err
		}
		if h.Typeflag != tar.TypeReg || isSparse(h) {
			return "", tar.ErrHeader
		}
		File{Path: h.Name, Executable: h.Mode&0o100 != 0}.writeDigestLine(sum, h.Size)
		if _, err := io.CopyBuffer(sum, r, buffer); err != nil {
			return "", err
		}
	}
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
