package store

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"

	"github.com/skillbus/skillbus/services/internal/bus"
)

// Stage stores an upload that is too large for a command, until its sender deletes
// it. It is encrypted, with a key that only the command carries, so that a draft which
// is refused or later erased leaves nothing readable on disk. Stage overwrites data.
func (s *Archives) Stage(ctx context.Context, data []byte) (staged bus.Staged, err error) {
	staged.Key = make([]byte, 32)
	_, _ = rand.Read(staged.Key) // It never fails.
	if err := applyKey(staged.Key, data); err != nil {
		return staged, err
	}
	staged.Archive, err = s.Put(ctx, data)
	return staged, err
}

// Unstage returns the upload that Stage stored.
func (s *Archives) Unstage(ctx context.Context, staged bus.Staged) ([]byte, error) {
	data, err := s.Get(ctx, staged.Archive)
	if err != nil {
		return nil, err
	}
	return data, applyKey(staged.Key, data)
}

// applyKey encrypts or decrypts in place. A key is used once, so the IV can be zero.
func applyKey(key, data []byte) error {
	block, err := aes.NewCipher(key)
	if err != nil {
		return err
	}
	cipher.NewCTR(block, make([]byte, aes.BlockSize)).XORKeyStream(data, data)
	return nil
}
