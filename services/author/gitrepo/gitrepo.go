// Package gitrepo reads one commit of a git repository, over HTTPS or SSH or from
// the disk. It runs no program, writes nothing readable, and bounds what a repository may cost.
//
// It uses go-git's plumbing alone. The top package would have every start of the
// binary initialise OpenPGP, and sets no limits.
package gitrepo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

// The limits on one commit. Sizes are in bytes.
const (
	maxRefsSize   = 64 << 20
	maxPackSize   = 256 << 20
	maxObjects    = 500_000
	maxObjectSize = 128 << 20
	// maxUnpacked bounds the work of inflating objects and applying deltas.
	maxUnpacked = 4 << 30
	// maxRead bounds the files that are read, and maxSteps the folder entries that
	// are looked at. Both count every use, since one object can lie at any number of paths.
	maxRead  = 1 << 30
	maxSteps = 10_000_000
	maxDepth = 64
)

// ErrOverLimit marks a commit that costs too much. Trying it again is no use.
var ErrOverLimit = errors.New("the repository is over a limit")

func overLimit(format string, args ...any) error {
	return fmt.Errorf("%w: %s; keep its skills in a smaller one", ErrOverLimit, fmt.Sprintf(format, args...))
}

// session is an open repository.
type session interface {
	io.Closer
	refs() (refs, error)
	// fetch returns the objects of the commit that a ref names.
	fetch(want plumbing.Hash) (objects, error)
}

// refs maps HEAD and the full names of branches and tags to what they name.
type refs map[string]target

// target is a commit, and the object to ask for: itself, or its annotated tag.
type target struct{ commit, object plumbing.Hash }

// objects reads a repository's objects by their hashes.
type objects interface {
	size(plumbing.Hash) (int64, error)
	read(plumbing.Hash, plumbing.ObjectType) ([]byte, error)
}

// Head is the commit that a ref names now.
type Head struct {
	Commit string

	session session
	target  target
	access  *Access
}

// Look asks a repository which commit a branch, a tag or a commit's full hash
// names, or for "" the default branch. It fetches nothing. ctx covers all use of
// the Head, which the caller closes.
func (a *Access) Look(ctx context.Context, url, ref string) (_ *Head, err error) {
	defer func() { err = a.explain(ctx, err) }()
	address, err := ParseURL(url)
	if err != nil {
		return nil, err
	}
	var s session
	switch address.Scheme {
	case "file":
		s, err = openLocal(LocalPath(address))
	case "ssh":
		s, err = a.dialSSH(ctx, address)
	default:
		s, err = a.openHTTP(ctx, address)
	}
	if err != nil {
		return nil, err
	}
	found, err := find(s, ref)
	if err != nil {
		_ = s.Close()
		return nil, err
	}
	return &Head{Commit: found.commit.String(), session: s, target: found, access: a}, nil
}

var errEmpty = errors.New("the repository has no commits yet")

func find(s session, ref string) (target, error) {
	all, err := s.refs()
	if err != nil {
		return target{}, err
	}
	if plumbing.IsHash(ref) {
		return target{plumbing.NewHash(ref), plumbing.NewHash(ref)}, nil
	}
	names := []string{"HEAD"}
	if ref != "" {
		// As in git clone, a tag does not take the place of a branch.
		names = []string{"refs/heads/" + ref, "refs/tags/" + ref, ref}
	}
	for _, name := range names {
		if found, ok := all[name]; ok {
			return found, nil
		}
	}
	var branches []string
	for name := range all {
		if branch, ok := strings.CutPrefix(name, "refs/heads/"); ok {
			branches = append(branches, branch)
		}
	}
	slices.Sort(branches)
	some := strings.Join(branches[:min(len(branches), 5)], ", ")
	switch {
	case len(all) == 0:
		return target{}, errEmpty
	case ref != "":
		return target{}, fmt.Errorf("the repository has no branch or tag %q; give a commit's full hash, a tag, or a branch (%.200s)", ref, some)
	case len(branches) != 1:
		return target{}, fmt.Errorf("the repository has no default branch; give a branch (%.200s) as the source's ref", some)
	}
	// A new bare repository's HEAD often names a branch that nobody pushes.
	return all["refs/heads/"+branches[0]], nil
}

// Fetch returns the commit's files, which last until the Head is closed. It
// takes no history if the server can leave that out.
func (h *Head) Fetch(ctx context.Context) (*Tree, error) {
	fetched, err := h.session.fetch(h.target.object)
	if err != nil {
		return nil, h.access.explain(ctx, err)
	}
	return newTree(ctx, fetched, h.target.commit)
}

// Close ends the connection.
func (h *Head) Close() { _ = h.session.Close() }
