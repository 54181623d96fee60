package lifecycle

import (
	"cmp"
	"slices"
	"strings"

	"github.com/skillbus/skillbus/pkg/api"
)

const defaultPage = 100

// List returns one page of the skills that by may see.
func (s *State) List(by Principal, q api.Query) (api.Page, error) {
	if err := s.Authorize(by, ReadSkills, Target{}); err != nil {
		return api.Page{}, err
	}
	limit := min(cmp.Or(max(q.Limit, 0), defaultPage), api.MaxPage)
	words := newSearch(q.Search)
	var found []*Skill
	for _, tree := range s.index.of(by, q.Status) {
		enough := len(found) + limit + 1
		tree.AscendGreaterOrEqual(&Skill{Name: q.After}, func(sk *Skill) bool {
			if v := sk.current(by); v != nil && sk.Name != q.After && sk.matches(by, v, q, words) {
				found = append(found, sk)
			}
			return len(found) < enough
		})
	}
	found = inOrder(found)
	page := api.Page{Skills: make([]api.Summary, min(len(found), limit))}
	for i, sk := range found[:len(page.Skills)] {
		page.Skills[i] = s.summary(by, sk, sk.current(by))
	}
	if len(found) > limit {
		page.Next = found[limit-1].Name
	}
	return page, nil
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
func (sk *Skill) matches(by Principal, v *Version, q api.Query, words *search) bool {
	m := sk.seenBy(by, v).Manifest
	if q.Status != "" && sk.status(v) != q.Status ||
		q.Agent != "" && sk.Agent != q.Agent ||
		q.Category != "" && !strings.EqualFold(m.Category, q.Category) ||
		q.Tag != "" && !slices.ContainsFunc(m.Tags, func(tag string) bool { return strings.EqualFold(tag, q.Tag) }) {
		return false
	}
	return words.finds(sk.Name, &m)
}
