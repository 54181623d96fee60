package store

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"io"

	"github.com/skillbus/skillbus/services/internal/bus"
)

// Stage stores an upload of at most limit bytes, which is too large for a command, until
// its sender deletes it. It is encrypted, with a key that only the command carries, so that
// a draft which is refused or later erased leaves nothing readable on disk. After a
// failure too there is something to delete, if the result has an ID.
func (s *Archives) Stage(ctx context.Context, upload io.Reader, limit int64) (staged bus.Staged, err error) {
	staged.Key = make([]byte, 32)
	_, _ = rand.Read(staged.Key) // It never fails.
	stream, err := keyStream(staged.Key)
	if err != nil {
		return staged, err
	}
	staged.Archive, err = s.put(ctx, limit, func(w io.Writer) error {
		_, err := io.Copy(w, cipher.StreamReader{S: stream, R: upload})
		return err
	})
	return staged, err
}

// Unstage returns the upload that Stage stored.
func (s *Archives) Unstage(ctx context.Context, staged bus.Staged) ([]byte, error) {
	stream, err := keyStream(staged.Key)
	if err != nil {
		return nil, err
	}
	data, err := s.Get(ctx, staged.Archive)
	stream.XORKeyStream(data, data)
	return data, err
}

// keyStream encrypts or decrypts. A key is used once, so the IV can be zero.
func keyStream(key []byte) (cipher.Stream, error) {
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return cipher.NewCTR(block, make([]byte, aes.BlockSize)), nil
}
