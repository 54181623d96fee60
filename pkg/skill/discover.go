package skill

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
)

// Rank decides between skills of the same name.
type Rank string

// Workspace beats Managed, which beats Bundled.
const (
	Bundled   Rank = "bundled"
	Managed   Rank = "managed"
	Workspace Rank = "workspace"
)

// Sources are the folders to search, by rank.
type Sources struct {
	Bundled, Managed, Workspace []string
}

// Found is a skill that loads.
type Found struct {
	Manifest
	Path string `json:"path"` // its folder
	Rank Rank   `json:"rank"`
}

// Catalog is what the loader sees. Its lists are never nil.
type Catalog struct {
	Skills   []Found  `json:"skills"`   // one for each name, sorted by it
	Shadowed []Found  `json:"shadowed"` // beaten by a skill of higher rank
	Errors   []*Error `json:"errors"`   // sorted by path
}

// Discover loads every skill that [Find] finds, and reports each one that
// [Read] or [Parse] refuses. It opens no file but SKILL.md. Of two skills with
// the same name and rank, the first is kept and the second is an error.
func Discover(sources Sources) Catalog {
	var found []Found
	f := newFinder(disk{})
	search := func(rank Rank, paths []string) {
		f.findAll(paths)
		for _, dir := range f.dirs[len(found):] {
			found = append(found, Found{Path: dir, Rank: rank})
		}
	}
	search(Workspace, sources.Workspace)
	search(Managed, sources.Managed)
	search(Bundled, sources.Bundled)

	errs := make([]error, len(found))
	var loaders errgroup.Group
	loaders.SetLimit(runtime.GOMAXPROCS(0))
	for i := range found {
		loaders.Go(func() error {
			found[i].Manifest, errs[i] = load(found[i].Path)
			return nil
		})
	}
	_ = loaders.Wait() // each failure is in errs

	c := Catalog{Skills: []Found{}, Shadowed: []Found{}, Errors: append([]*Error{}, f.problems...)}
	byName := map[string]Found{}
	for i, s := range found {
		switch first, taken := byName[s.Name]; {
		case errs[i] != nil:
			c.Errors = append(c.Errors, asError(s.Path, errs[i]))
		case !taken:
			byName[s.Name] = s
			c.Skills = append(c.Skills, s)
		case first.Rank != s.Rank:
			c.Shadowed = append(c.Shadowed, s)
		default:
			c.Errors = append(c.Errors, &Error{Path: s.Path, Message: fmt.Sprintf("duplicate name %s: %s has it too; rename or remove one", quote(s.Name), first.Path)})
		}
	}
	slices.SortFunc(c.Skills, func(a, b Found) int { return cmp.Compare(a.Name, b.Name) })
	slices.SortStableFunc(c.Errors, func(a, b *Error) int { return cmp.Compare(a.Path, b.Path) })
	return c
}

func load(dir string) (Manifest, error) {
	b, err := read(disk{}, dir, IsSkillFile, ignoreRulesAt(dir).leavesOut)
	if err != nil {
		return Manifest{}, In(dir, err)
	}
	m, err := b.Manifest()
	return m, In(dir, err)
}
