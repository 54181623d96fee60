package pages

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/scan"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/app"
	"github.com/skillbus/skillbus/services/internal/review"
)

// folder is the files of one version, each decoded when it is first shown.
type folder struct {
	bundle *skill.Bundle
	files  []file
	size   int
	// installWarnings reads all of the text, so it is worked out once.
	installWarnings func() []skill.Message
	// lost says that the stored archive is missing or damaged.
	lost bool
	// lastChange spares a long diff from being worked out for each of its chunks.
	lastChange atomic.Pointer[comparison]
	// lastNamed likewise spares an archive from being unpacked.
	lastNamed atomic.Pointer[[]file]
}

type comparison struct {
	from string
	api.FileChange
}

type file struct {
	skill.File
	content func() skill.Content
	// lines is the content's text, in which LF ends each line that the scanner counts.
	lines func() string
}

func newFile(f skill.File) file {
	content := sync.OnceValue(f.Content)
	return file{f, content, sync.OnceValue(func() string {
		if content().EndsLinesWithCR() {
			// Each CR stays in sight, since it ends no line for a shell.
			return strings.ReplaceAll(content().Text, "\r", "\r\r\n")
		}
		return content().Text
	})}
}

// holds reports whether a finding's path is this file, or could lie inside it.
func (f file) holds(path string) bool {
	rest, ok := strings.CutPrefix(path, f.Path)
	return ok && (rest == "" || rest[0] == '!')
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
		f := newFolder(&skill.Bundle{})
		f.lost = true
		return f, nil
	} else if err != nil {
		return nil, err
	}
	f := newFolder(bundle)
	s.cacheFolder(digest, f)
	return f, nil
}

func newFolder(bundle *skill.Bundle) *folder {
	f := &folder{bundle: bundle, installWarnings: sync.OnceValue(func() []skill.Message { return skill.InstallWarnings(bundle, "") })}
	for _, each := range bundle.Files {
		f.files = append(f.files, newFile(each))
		f.size += len(each.Data)
	}
	slices.SortFunc(f.files, func(a, b file) int { return review.ReadingOrder(a.Path, b.Path) })
	return f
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

// open is find for a path that may lead into archives. Where several files have it,
// it prefers one that has the target's quote.
func (f *folder) open(ctx context.Context, path string, wanted target) (file, bool) {
	named := f.named(ctx, path)
	for i, each := range named {
		if i == len(named)-1 || wanted.in(each.lines()).isExact() {
			return each, true
		}
	}
	return file{}, false
}

func (f *folder) named(ctx context.Context, path string) (named []file) {
	if last := f.lastNamed.Load(); last != nil && (*last)[0].Path == path {
		return *last
	}
	for _, each := range f.files {
		if each.Path == path {
			named = append(named, each)
		} else if each.holds(path) {
			for _, member := range scan.Members(ctx, each.File, path) {
				named = append(named, newFile(member))
			}
		}
	}
	if len(named) > 0 && ctx.Err() == nil {
		f.lastNamed.Store(&named)
	}
	return named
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
