package author

import (
	"context"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/author/gitrepo"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/store"
)

const maxRefOrPath = 500

func (p *poller) addSource(ctx context.Context, by lifecycle.Principal, c bus.NewSource) (api.Source, error) {
	r := c.Request
	add := func(s *lifecycle.State) (events.Data, error) {
		r, src := r, s.Source(r.Scope)
		isNew := src == nil || src.Repository != r.Repository
		// On a laptop, submit hands a new skill to the built-in agent too.
		if _, err := s.Named(lifecycle.DefaultAgent); err == nil && c.Local && r.Agent == "" && isNew {
			r.Agent = lifecycle.DefaultAgent
		}
		return s.AddSource(by, r)
	}
	// This comes first, so that nobody else learns what is on the disk.
	_, err := store.Peek(p.log, func(s *lifecycle.State) (events.Data, error) {
		return nil, s.Authorize(by, lifecycle.ManageSources, lifecycle.Target{})
	})
	if err != nil {
		return api.Source{}, err
	}
	if r.Repository, err = p.checkRepository(r.Repository, c.Local); err != nil {
		return api.Source{}, err
	}
	if _, err := p.log.Append(ctx, events.Server, add); err != nil {
		return api.Source{}, err
	}
	return p.pullSource(ctx, by, bus.Pull{Scope: r.Scope, Retry: true})
}

// checkRepository returns r in the form to record.
func (p *poller) checkRepository(r events.Repository, local bool) (events.Repository, error) {
	r.URL = strings.TrimSpace(r.URL)
	r = gitrepo.FromWebPage(r)
	address, err := gitrepo.ParseURL(r.URL)
	if err != nil {
		return r, api.RefuseField(api.Invalid, "url", "%v", err)
	}
	if address.Scheme == "file" && !local && !p.isInFileRoot(gitrepo.LocalPath(address)) {
		return r, api.RefuseField(api.Forbidden, "url",
			"other machines can reach this server, so a file URL must be under one of sources.file_roots in its skillbus.yaml; or use https or ssh")
	}
	if len(r.Ref) > maxRefOrPath || strings.ContainsFunc(r.Ref, func(c rune) bool { return unicode.IsControl(c) || unicode.IsSpace(c) }) {
		return r, api.RefuseField(api.Invalid, "ref", "%.80q is not a branch, a tag or a commit's full hash", r.Ref)
	}
	r.Path = path.Clean(strings.Trim(r.Path, "/"))
	if len(r.Path) > maxRefOrPath || !fs.ValidPath(r.Path) || strings.ContainsFunc(r.Path, unicode.IsControl) {
		return r, api.RefuseField(api.Invalid, "path", "%.80q is not a folder inside a repository; give one such as skills/data", r.Path)
	}
	if r.Path == "." {
		r.Path = ""
	}
	return r, nil
}

func (p *poller) isInFileRoot(dir string) bool {
	dir, err := filepath.EvalSymlinks(dir)
	return err == nil && slices.ContainsFunc(p.FileRoots, func(root string) bool {
		root, _ = filepath.EvalSymlinks(root)
		inside, err := filepath.Rel(root, dir)
		return err == nil && filepath.IsLocal(inside)
	})
}

// pullSource answers once the log says what the repository has now. The drafts follow.
func (p *poller) pullSource(ctx context.Context, by lifecycle.Principal, c bus.Pull) (api.Source, error) {
	_, err := store.Peek(p.log, func(s *lifecycle.State) (api.Source, error) {
		if err := s.Authorize(by, lifecycle.ManageSources, lifecycle.Target{}); err != nil {
			return api.Source{}, err
		}
		if err := s.Held(); err != nil {
			return api.Source{}, err
		}
		return s.ShowSource(by, c.Scope)
	})
	if err != nil {
		return api.Source{}, err
	}
	if err := p.pollNow(c); err != nil {
		return api.Source{}, err
	}
	return store.Read(ctx, p.log, func(s *lifecycle.State) (api.Source, error) { return s.ShowSource(by, c.Scope) })
}

// removeSource answers with the source as it was.
func (p *poller) removeSource(ctx context.Context, by lifecycle.Principal, scope string) (removed api.Source, err error) {
	_, err = p.log.Append(ctx, events.Server, func(s *lifecycle.State) (events.Data, error) {
		removed, _ = s.ShowSource(by, scope) // The rule has the same refusals.
		return s.RemoveSource(by, scope)
	})
	return removed, err
}
