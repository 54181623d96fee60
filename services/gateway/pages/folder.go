package pages

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/app"
	"github.com/skillbus/skillbus/services/internal/review"
)

// folder is the files of one version, each decoded when it is first shown.
type folder struct {
	bundle *skill.Bundle
	files  []file
	size   int
	// lost says that the stored archive is missing or damaged.
	lost bool
	// lastChange spares a long diff from being worked out for each of its chunks.
	lastChange atomic.Pointer[comparison]
}

type comparison struct {
	from string
	api.FileChange
}

type file struct {
	skill.File
	content func() skill.Content
}

func (s *site) folder(v request, name, digest string) (*folder, error) {
	if err := v.CheckFiles(name, digest); err != nil {
		return nil, err
	}
	if cached, ok := s.folders.Get(digest); ok {
		return cached, nil
	}
	bundle, err := v.Files(v.r.Context(), name, digest)
	if errors.Is(err, app.ErrDamaged) {
		// The page must still open, so that the version can be revoked.
		return &folder{bundle: &skill.Bundle{}, lost: true}, nil
	} else if err != nil {
		return nil, err
	}
	f := &folder{bundle: bundle}
	for _, each := range bundle.Files {
		f.files = append(f.files, file{each, sync.OnceValue(each.Content)})
		f.size += len(each.Data)
	}
	slices.SortFunc(f.files, func(a, b file) int { return review.ReadingOrder(a.Path, b.Path) })
	s.cacheFolder(digest, f)
	return f, nil
}

// maxCachedBytes keeps two of the largest versions, which a page may compare.
const maxCachedBytes = 2 * skill.MaxSize

func (s *site) cacheFolder(digest string, f *folder) {
	s.folders.Add(digest, f)
	for {
		size := 0
		for _, cached := range s.folders.Values() {
			if cached != nil { // An expired entry is nil.
				size += cached.size
			}
		}
		if size <= maxCachedBytes {
			return
		}
		s.folders.RemoveOldest()
	}
}

func (f *folder) find(path string) (file, bool) {
	i, found := slices.BinarySearchFunc(f.files, path, func(f file, path string) int { return review.ReadingOrder(f.Path, path) })
	if !found {
		return file{}, false
	}
	return f.files[i], true
}

func (f *folder) describe(c review.Change, from string) api.FileChange {
	last := f.lastChange.Load()
	if last == nil || last.from != from || last.Path != c.Path {
		last = &comparison{from, c.Describe()}
		f.lastChange.Store(last)
	}
	return last.FileChange
}

func (f file) isMarkdown() bool { return strings.HasSuffix(strings.ToLower(f.Path), ".md") }
