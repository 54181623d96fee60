// Package unpack tells what kind of file some bytes are, and reads archives in
// memory.
package unpack

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"io"
	"path"
	"strings"

	"github.com/skillbus/skillbus/pkg/scan/internal/meter"
)

// Member is a file in an archive.
type Member struct {
	Path string
	Data []byte
	Link string // the target, if it is a link
}

// Budget is what archives may still expand to, all together.
type Budget struct {
	Bytes, Files int64
	Meter        *meter.Meter
}

// ErrTooLarge means that the Budget is spent.
var ErrTooLarge = errors.New("it expands past the limit")

func (b *Budget) read(r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.TeeReader(io.LimitReader(r, max(b.Bytes, 0)+1), b.Meter))
	b.Bytes, b.Files = b.Bytes-int64(len(data)), b.Files-1
	if b.Bytes < 0 || b.Files < 0 {
		return nil, ErrTooLarge
	}
	return data, err
}

// Members shows visit each file of a zip, tar, gzip or bzip2 archive called
// name. A compressed tar counts as one archive.
func (b *Budget) Members(name string, data []byte, visit func(Member)) error {
	var plain io.Reader
	switch {
	case isTar(data):
		return b.tar(bytes.NewReader(data), visit)
	case has(data, gzipMagic):
		r, err := gzip.NewReader(bytes.NewReader(data))
		if err != nil {
			return err
		}
		plain = r
	case isBzip2(data):
		plain = bzip2.NewReader(bytes.NewReader(data))
	default:
		return b.zip(data, visit)
	}
	start, err := io.ReadAll(io.LimitReader(plain, 512))
	if err != nil {
		return err
	}
	if plain = io.MultiReader(bytes.NewReader(start), plain); isTar(start) {
		// The limit covers headers too, which read does not see.
		return b.tar(io.LimitReader(plain, b.Bytes+b.Files*2048), visit)
	}
	if data, err = b.read(plain); err == nil {
		visit(Member{Path: strings.TrimSuffix(path.Base(name), path.Ext(name)), Data: data})
	}
	return err
}

func (b *Budget) tar(from io.Reader, visit func(Member)) error {
	r := tar.NewReader(from)
	for {
		header, err := r.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		b.Meter.Hold(len(header.Name) + len(header.Linkname))
		data, err := b.read(r)
		if err != nil {
			return err
		}
		if header.Typeflag != tar.TypeDir && header.Typeflag != tar.TypeXGlobalHeader {
			visit(Member{header.Name, data, header.Linkname})
		}
	}
}

const zipEntrySize = 512

func (b *Budget) zip(data []byte, visit func(Member)) error {
	// The reader takes in the whole directory before any file is counted.
	b.Meter.Hold(zipEntrySize * bytes.Count(data, []byte("PK\x01\x02")))
	r, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return err
	}
	for _, f := range r.File {
		if f.FileInfo().IsDir() && f.UncompressedSize64 == 0 {
			continue
		}
		if f.Flags&1 != 0 {
			return errors.New("it is encrypted")
		}
		content, err := f.Open()
		if err != nil {
			return err
		}
		if data, err = b.read(content); err != nil {
			return err
		}
		visit(Member{Path: f.Name, Data: data})
	}
	return nil
}
