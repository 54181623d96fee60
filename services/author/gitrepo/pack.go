package gitrepo

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
)

const (
	cacheSize = 64 * cache.MiByte
	// maxDeltaChain is git's own limit.
	maxDeltaChain = 4095
)

// pack is a download, kept compressed. It stands in for go-git's parser, which
// learns the size of a delta's result by building it.
type pack struct {
	ctx      context.Context
	scanner  *packfile.Scanner
	byHash   map[plumbing.Hash]*packed
	recent   *cache.BufferLRU
	unpacked uint64
}

// packed is one object. A delta's base comes before it, so no chain can loop.
type packed struct {
	offset, size int64
	kind         plumbing.ObjectType
	base         *packed
	chain        int
}

func readPack(ctx context.Context, open func() io.ReadSeeker) (*pack, error) {
	p := &pack{
		ctx: ctx, scanner: packfile.NewScanner(open()),
		byHash: map[plumbing.Hash]*packed{}, recent: cache.NewBufferLRU(cacheSize),
	}
	err := p.index(packfile.NewScanner(open()))
	if err != nil && !errors.Is(err, ErrOverLimit) {
		err = fmt.Errorf("the download cannot be read: %w", err)
	}
	return p, err
}

// index finds each object's hash. Its scanner is not p's, which leaps to the bases of deltas.
func (p *pack) index(scanner *packfile.Scanner) error {
	_, count, err := scanner.Header()
	if err != nil {
		return err
	}
	if count > maxObjects {
		return overLimit("it has more than %d files and folders", maxObjects)
	}
	byOffset := map[int64]*packed{}
	for range count {
		header, err := scanner.NextObjectHeader()
		if err != nil {
			return err
		}
		object := &packed{offset: header.Offset, kind: header.Type}
		if header.Type.IsDelta() {
			object.base = p.byHash[header.Reference]
			if header.Type == plumbing.OFSDeltaObject {
				object.base = byOffset[header.OffsetReference]
			}
			if object.base == nil || object.base.chain >= maxDeltaChain {
				return errors.New("a delta has no base, or too long a chain of them")
			}
			object.kind, object.chain = object.base.kind, object.base.chain+1
		}
		base, err := p.load(object.base)
		if err != nil {
			return err
		}
		data, err := p.inflate(scanner, header, object, base)
		if err != nil {
			return err
		}
		object.size = int64(len(data))
		byOffset[object.offset], p.byHash[plumbing.ComputeHash(object.kind, data)] = object, object
	}
	return nil
}

// load returns an object's data, or nothing for nil.
func (p *pack) load(object *packed) ([]byte, error) {
	if object == nil {
		return nil, nil
	}
	if data, ok := p.recent.Get(object.offset); ok {
		return data, nil
	}
	base, err := p.load(object.base)
	if err != nil {
		return nil, err
	}
	header, err := p.scanner.SeekObjectHeader(object.offset)
	if err != nil {
		return nil, err
	}
	return p.inflate(p.scanner, header, object, base)
}

// inflate reads the object whose header scanner has just read. Both it and
// PatchDelta stop at the size that the object declares.
func (p *pack) inflate(scanner *packfile.Scanner, header *packfile.ObjectHeader, object *packed, base []byte) ([]byte, error) {
	if err := p.spend(uint64(header.Length)); err != nil {
		return nil, err
	}
	inflated := bytes.NewBuffer(make([]byte, 0, header.Length+bytes.MinRead))
	_, _, err := scanner.NextObject(inflated)
	if err != nil {
		return nil, err
	}
	data := inflated.Bytes()
	if object.base != nil {
		// A delta starts with the sizes of its base and its result.
		_, skip := binary.Uvarint(data)
		size, n := binary.Uvarint(data[max(skip, 0):])
		if skip <= 0 || n <= 0 {
			return nil, packfile.ErrInvalidDelta
		}
		if err := p.spend(size); err != nil {
			return nil, err
		}
		if data, err = packfile.PatchDelta(base, data); err != nil {
			return nil, err
		}
	}
	p.recent.Put(object.offset, data)
	return data, nil
}

// objectOverhead makes many small objects count for the work that they are.
const objectOverhead = 512

func (p *pack) spend(size uint64) error {
	if err := checkObjectSize(size); err != nil {
		return err
	}
	if p.unpacked += size + objectOverhead; p.unpacked > maxUnpacked {
		return overLimit("it unpacks to more than %d GiB", maxUnpacked>>30)
	}
	return context.Cause(p.ctx)
}

func checkObjectSize(size uint64) error {
	if size > maxObjectSize {
		return overLimit("it has a file of more than %d MiB", maxObjectSize>>20)
	}
	return nil
}

func (p *pack) size(hash plumbing.Hash) (int64, error) {
	if object := p.byHash[hash]; object != nil {
		return object.size, nil
	}
	return 0, plumbing.ErrObjectNotFound
}

func (p *pack) read(hash plumbing.Hash, kind plumbing.ObjectType) ([]byte, error) {
	if object := p.byHash[hash]; object != nil && object.kind == kind {
		return p.load(object)
	}
	return nil, plumbing.ErrObjectNotFound
}
