package lifecycle

import (
	"cmp"
	"strings"

	"github.com/skillbus/skillbus/pkg/api"
)

const defaultPage = 100

// List returns one page of the skills that by may see.
func (s *State) List(by Principal, q api.Query) (api.Page, error) {
	if err := s.Authorize(by, ReadSkills, Target{}); err != nil {
		return api.Page{}, err
	}
	q.Limit = min(cmp.Or(max(q.Limit, 0), defaultPage), api.MaxPage)
	keys, next, err := pageOf(s.match(by, q), q.Sort, q.After, q.Limit)
	page := api.Page{Skills: make([]api.Summary, len(keys)), Next: next}
	for i, key := range keys {
		sk := s.skills[key.name]
		page.Skills[i] = s.summary(by, sk, sk.current(by))
	}
	return page, err
}

// match returns the keys of the skills that q selects, in order. The index is in order
// of name, so in that order it stops once it has more than a page.
func (s *State) match(by Principal, q api.Query) (found []sortKey) {
	words := newSearch(q.Search)
	from, limit := "", len(s.skills)
	if isByName(q.Sort) {
		from, limit = q.After, q.Limit
	}
	for _, tree := range s.index.of(by, q.Status) {
		enough := len(found) + limit + 1
		tree.AscendGreaterOrEqual(&Skill{Name: from}, func(sk *Skill) bool {
			if v := sk.current(by); v != nil && sk.Name != from {
				if score, ok := sk.matches(by, v, q, words); ok {
					found = append(found, sortKey{score, sk.listedAt(v), sk.Name}.in(q.Sort))
				}
			}
			return len(found) < enough
		})
	}
	return inOrder(found)
}

// Count is how many skills have the status.
func (s *State) Count(status api.Status) int {
	if tree := s.index[indexKey{allOwners, status}]; tree != nil {
		return tree.Len()
	}
	return 0
}

// Counts is how many of the skills that by may see have each status.
func (s *State) Counts(by Principal) map[api.Status]int {
	counts := map[api.Status]int{}
	if by.seesAll() {
		for _, status := range statuses {
			counts[status] = s.Count(status)
		}
		return counts
	}
	for _, tree := range s.index.of(by, "") {
		tree.Ascend(func(sk *Skill) bool {
			if v := sk.current(by); v != nil {
				counts[sk.status(v)]++
			}
			return true
		})
	}
	return counts
}

// matches reads only what by may see, or a search would spell out the rest.
func (sk *Skill) matches(by Principal, v *Version, q api.Query, words *search) (score int, ok bool) {
	m := sk.seenBy(by, v).Manifest
	if q.Status != "" && sk.status(v) != q.Status ||
		q.Agent != "" && sk.Agent != q.Agent ||
		q.Category != "" && !strings.EqualFold(m.Category, q.Category) ||
		q.Tag != "" && !hasTag(&m, q.Tag) {
		return 0, false
	}
	return words.score(sk.Name, &m)
}
