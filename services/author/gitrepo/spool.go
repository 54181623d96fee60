package gitrepo

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/binary"
	"fmt"
	"io"
	"os"
)

// maxInMemory is the largest download that needs no file.
const maxInMemory = 16 << 20

// spool holds a download. A large one lies in a temporary file, encrypted with a key
// that is never stored, so that an erased version leaves nothing readable on disk.
type spool struct {
	dir  string
	data io.ReaderAt
	size int64
	// file is nil while the download is in memory.
	file *os.File
}

func (s *spool) fill(download io.Reader) error {
	var start bytes.Buffer
	if _, err := start.ReadFrom(io.LimitReader(download, maxInMemory+1)); err != nil {
		return err
	}
	if start.Len() <= maxInMemory {
		s.data, s.size = bytes.NewReader(start.Bytes()), int64(start.Len())
		return nil
	}
	key := make([]byte, 32)
	_, _ = rand.Read(key) // It never fails.
	block, err := aes.NewCipher(key)
	if err != nil {
		return err
	}
	if err := s.createFile(); err != nil {
		return err
	}
	file := encryptedFile{s.file, block}
	s.data = file
	s.size, err = io.Copy(s.file, cipher.StreamReader{S: file.streamAt(0), R: io.MultiReader(&start, download)})
	return err
}

func (s *spool) createFile() (err error) {
	for _, dir := range []string{s.dir, os.TempDir()} {
		if s.file, err = os.CreateTemp(dir, "skillbus-pull-"); err == nil {
			_ = os.Remove(s.file.Name()) // Where an open file can be removed, not even a crash leaves it.
			return nil
		}
	}
	return fmt.Errorf("one of over %d MiB needs a folder to write in; give the author one with --data: %w", maxInMemory>>20, err)
}

func (s *spool) open() io.ReadSeeker { return io.NewSectionReader(s.data, 0, s.size) }

func (s *spool) close() {
	if s.file != nil {
		_ = s.file.Close()
		_ = os.Remove(s.file.Name())
	}
}

type encryptedFile struct {
	file  *os.File
	block cipher.Block
}

func (f encryptedFile) ReadAt(p []byte, offset int64) (int, error) {
	n, err := f.file.ReadAt(p, offset)
	f.streamAt(offset).XORKeyStream(p[:n], p[:n])
	return n, err
}

func (f encryptedFile) streamAt(offset int64) cipher.Stream {
	var counter, skipped [aes.BlockSize]byte
	binary.BigEndian.PutUint64(counter[8:], uint64(offset/aes.BlockSize))
	stream := cipher.NewCTR(f.block, counter[:])
	stream.XORKeyStream(skipped[:], skipped[:offset%aes.BlockSize])
	return stream
}
