package app

import (
	"context"
	"io"

	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/store"
)

// ErrDamaged is the error for a version whose stored files are missing or damaged.
var ErrDamaged = store.ErrDamaged

// Files returns the files of one version.
func (c Caller) Files(ctx context.Context, name, digest string) (*skill.Bundle, error) {
	v, err := c.open(name, digest)
	if err != nil {
		return nil, err
	}
	return c.gate.files(ctx, v)
}

// files gives up its memory's reservation on returning, as it cannot know what its
// caller will wait for. So it bounds how many large versions are read at once.
func (g *Gate) files(ctx context.Context, v lifecycle.Version) (*skill.Bundle, error) {
	release, err := g.Archives.Reserve(ctx, v.Archive.Size)
	if err != nil {
		return nil, err
	}
	defer release()
	return g.Archives.Bundle(ctx, v.Archive, v.Digest)
}

// Archive returns the files of one version as a tar archive, and its size.
func (c Caller) Archive(ctx context.Context, name, digest string) (io.Reader, int64, error) {
	v, err := c.open(name, digest)
	if err != nil {
		return nil, 0, err
	}
	archive, err := c.gate.Archives.Open(ctx, v.Archive, v.Digest)
	return archive, v.Archive.Size, err
}

// CheckFiles refuses as Files would, without reading them.
func (c Caller) CheckFiles(name, digest string) error {
	_, err := c.open(name, digest)
	return err
}

func (c Caller) open(name, digest string) (lifecycle.Version, error) {
	return query2(c, (*lifecycle.State).Open, name, digest)
}

// ArchiveSize is the number of bytes that Files would read, or 0 if it would
// refuse.
func (c Caller) ArchiveSize(name, digest string) int64 {
	v, _ := c.open(name, digest)
	return v.Archive.Size
}
