package store

import (
	"context"
	"runtime"
	"weak"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/skill"
)

const (
	// An archive over largeArchive is shared, and counted by Reserve.
	largeArchive = 2 * chunkSize
	// maxReserved is enough to compare two of the largest versions.
	maxReserved = 2 * skill.MaxArchiveSize
)

// Reserve waits until the process may hold size more bytes of large skills. Small
// ones never wait. Until release, the caller must wait for no client and reserve no more.
func (s *Archives) Reserve(ctx context.Context, size int64) (release func(), err error) {
	if size <= largeArchive {
		return func() {}, nil
	}
	size = min(size, maxReserved)
	if err := s.memory.Acquire(ctx, size); err != nil {
		return nil, err
	}
	return func() { s.memory.Release(size) }, nil
}

// Bundle returns a version's files, checked against its digest. All who use a large
// version at one time get the same copy, so none may change it.
func (s *Archives) Bundle(ctx context.Context, archive events.Archive, digest string) (*skill.Bundle, error) {
	if archive.Size <= largeArchive {
		return s.unpack(ctx, archive, digest)
	}
	release, err := s.unpacking.lock(ctx, digest)
	if err != nil {
		return nil, err
	}
	defer release()
	if known, ok := s.shared.Load(digest); ok {
		if bundle := known.(weakBundle).Value(); bundle != nil {
			return bundle, nil
		}
	}
	bundle, err := s.unpack(ctx, archive, digest)
	if err != nil {
		return nil, err
	}
	shared := weak.Make(bundle)
	s.shared.Store(digest, shared)
	runtime.AddCleanup(bundle, func(gone weakBundle) { s.shared.CompareAndDelete(digest, gone) }, shared)
	return bundle, nil
}

// weakBundle finds a version's files for as long as anything else holds them.
type weakBundle = weak.Pointer[skill.Bundle]

func (s *Archives) unpack(ctx context.Context, archive events.Archive, digest string) (*skill.Bundle, error) {
	data, err := s.Get(ctx, archive)
	if err != nil {
		return nil, err
	}
	bundle, err := skill.Unpack(data)
	if err != nil || bundle.Digest() != digest {
		return nil, ErrDamaged
	}
	return bundle, nil
}
