package author

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/author/gitrepo"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
)

const (
	maxSkills = lifecycle.MaxPendingDrafts
	// maxStoring drafts wait for the disk at once.
	maxStoring = 32
	// maxProblemText keeps the longest list of problems within one event.
	maxProblemText = 500
)

// contents is what a commit turned out to hold.
type contents struct {
	// taken is by the skill's bare name.
	taken map[string]takenSkill
	// unreadable lists the folders that may hold a skill whose name is unknown.
	unreadable []string

	// mu guards the rest, which the drafts being stored add to.
	mu       sync.Mutex
	refused  map[string]bool
	problems []events.SourceProblem
}

type takenSkill struct{ dir, digest string }

// apply makes the scope agree with a folder of the commit.
func (p *pull) apply(ctx context.Context, tree *gitrepo.Tree, top string) error {
	c := &contents{taken: map[string]takenSkill{}, refused: map[string]bool{}}
	dirs := c.find(tree, top)
	if len(dirs) > maxSkills {
		return fmt.Errorf("%w: it has more than %d skills; give the source a narrower path", gitrepo.ErrOverLimit, maxSkills)
	}
	// No skill counts as deleted unless the whole commit could be read.
	if err := cmp.Or(p.takeAll(ctx, tree, dirs, c), tree.Err()); err != nil {
		return err
	}
	if err := p.dropOthers(ctx, c); err != nil {
		return err
	}
	slices.SortFunc(c.problems, func(a, b events.SourceProblem) int { return strings.Compare(a.Path, b.Path) })
	return p.finish(ctx, len(dirs), c.problems, len(c.problems))
}

func (c *contents) find(tree *gitrepo.Tree, top string) []string {
	dirs, problems := skill.FindIn(tree, top)
	for _, problem := range problems {
		at := filepath.ToSlash(problem.Path)
		if _, err := tree.Lstat(at); !errors.Is(err, fs.ErrNotExist) {
			c.unreadable = append(c.unreadable, at)
		}
		c.report(at, problem, false)
	}
	if len(dirs)+len(problems) == 0 {
		c.report(top, errors.New("there is no SKILL.md at or under this folder; check the source's ref and path"), false)
	}
	return dirs
}

func (c *contents) report(dir string, problem error, refused bool) {
	message := problem.Error()
	if e, ok := errors.AsType[*skill.Error](problem); ok {
		// The path is given once, and the message names the file within it.
		file := strings.TrimPrefix(filepath.ToSlash(e.Path)+"/", dir+"/")
		message = (&skill.Error{Path: strings.TrimSuffix(file, "/"), Line: e.Line, Message: e.Message}).Error()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.problems = append(c.problems, events.SourceProblem{
		Path: fmt.Sprintf("%.*s", maxProblemText, dir), Message: fmt.Sprintf("%.*s", maxProblemText, message), Refused: refused,
	})
}

// takeAll makes a draft of each folder that has changed. Of two with one name, the
// later counts, as in submit.
func (p *pull) takeAll(ctx context.Context, tree *gitrepo.Tree, dirs []string, c *contents) error {
	storing, ctx := errgroup.WithContext(ctx)
	storing.SetLimit(maxStoring)
	for _, dir := range slices.Backward(dirs) {
		d, ok := c.read(tree, dir)
		if tree.Err() != nil || ctx.Err() != nil {
			return cmp.Or(storing.Wait(), tree.Err(), context.Cause(ctx))
		}
		if !ok {
			continue
		}
		release, err := p.archives.Reserve(ctx, d.Archive.Size)
		if err != nil {
			return cmp.Or(storing.Wait(), err)
		}
		storing.Go(func() error {
			defer release()
			return p.take(ctx, dir, d, c)
		})
	}
	return storing.Wait()
}

func (c *contents) read(tree *gitrepo.Tree, dir string) (d draft, ok bool) {
	bundle, err := skill.ReadIn(tree, dir)
	if err == nil {
		d, err = newDraft(bundle.WithoutLocalFiles())
	}
	if err != nil {
		c.unreadable = append(c.unreadable, dir)
		c.report(dir, err, false)
		return draft{}, false
	}
	name := d.Manifest.Name
	other, clashes := c.taken[name]
	if !clashes {
		c.taken[name] = takenSkill{dir, d.Digest}
		if i := slices.IndexFunc(d.bundle.LeftOut, skill.IsCredential); i >= 0 {
			file := d.bundle.LeftOut[i]
			c.report(path.Join(dir, file), fmt.Errorf("it is named like a credential; if it is none, add !%s to the skill's .gitignore", file), false)
		}
		return d, true
	}
	if other.digest != d.Digest {
		c.report(dir, fmt.Errorf("%s has the name %s too, and is taken in its place; rename one", other.dir, name), false)
	}
	return draft{}, false
}

func (p *pull) take(ctx context.Context, dir string, d draft, c *contents) error {
	_, err := p.record(ctx, skill.JoinName(p.Scope, d.Manifest.Name), d, func(s *lifecycle.State, d lifecycle.Draft) (events.Data, error) {
		return s.PullSkill(p.Pull, dir, d)
	})
	if !api.IsRefused(err) || errors.Is(err, lifecycle.ErrOvertaken) {
		return err
	}
	// An owner who erased these files needs no reminder of them.
	if !api.IsErased(err) {
		c.report(dir, err, true)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.refused[d.Manifest.Name] = true
	return nil
}

// dropOthers deals with the scope's skills that the commit gave no draft of.
func (p *pull) dropOthers(ctx context.Context, c *contents) error {
	var folders map[string]string
	p.log.View(func(s *lifecycle.State) { folders = s.Sourced(p.Scope) })
	unreadable, unreadableNames := map[string]bool{}, map[string]bool{}
	for _, dir := range c.unreadable {
		unreadable[dir], unreadableNames[path.Base(dir)] = true, true
	}
	dropping, ctx := errgroup.WithContext(ctx)
	dropping.SetLimit(maxStoring)
	for name, dir := range folders {
		_, bare := skill.SplitName(name)
		_, present := c.taken[bare]
		if present && !c.refused[bare] {
			continue
		}
		// A broken skill is not a deleted one. It is known by where it was, or by its folder's name.
		present = present || unreadableNames[bare] || unreadable["."]
		for ; dir != "." && !present; dir = path.Dir(dir) {
			present = unreadable[dir]
		}
		dropping.Go(func() error {
			_, err := p.log.Append(ctx, name, func(s *lifecycle.State) (events.Data, error) { return s.DropSkill(p.Pull, name, !present) })
			return err
		})
	}
	return dropping.Wait()
}
