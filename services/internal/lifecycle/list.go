package lifecycle

import (
	"math"
	"strings"

	"github.com/skillbus/skillbus/pkg/api"
)

const skillsPerPage = 100

// List returns one page of the skills that by may see.
func (s *State) List(by Principal, q api.Query) (api.Page, error) {
	if err := s.Authorize(by, ReadSkills, Target{}); err != nil {
		return api.Page{}, err
	}
	size := PageSize(q.Limit, skillsPerPage)
	p, err := newSkillPage(q.Sort, q.After, size)
	if err != nil {
		return api.Page{}, err
	}
	// The index is in order of name, so for that order each list need only give the
	// cursor's own skill, a page, and one more.
	from, enough := "", math.MaxInt
	if p.order == api.ByName {
		from, enough = q.After, size+2
	}
	words := newSearch(q.Search)
	for _, list := range s.index.candidates(by, q.Status, from) {
		matches := 0
		for sk := range list {
			if key, ok := sk.match(by, q, words); ok {
				p.add(key)
				matches++
			}
			if matches == enough {
				break
			}
		}
	}
	keys, next := p.result()
	summaries := make([]api.Summary, len(keys))
	for i, key := range keys {
		sk := s.skills[key.name]
		summaries[i] = s.summary(by, sk, sk.current(by))
	}
	return api.Page{Skills: summaries, Next: next}, nil
}

// match reports whether q selects the skill, and where it then stands. It reads only
// what by may see, or a search would spell out the rest.
func (sk *Skill) match(by Principal, q api.Query, words *search) (sortKey, bool) {
	v := sk.current(by)
	if v == nil {
		return sortKey{}, false
	}
	m := sk.seenBy(by, v).Manifest
	if q.Status != "" && sk.status(v) != q.Status ||
		q.Agent != "" && sk.Agent != q.Agent ||
		q.Category != "" && !strings.EqualFold(m.Category, q.Category) ||
		q.Tag != "" && !hasTag(&m, q.Tag) {
		return sortKey{}, false
	}
	score, ok := words.score(sk.Name, &m)
	return sortKey{score, sk.listedAt(v), sk.Name}, ok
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
	for sk := range s.index.allCandidates(by) {
		if v := sk.current(by); v != nil {
			counts[sk.status(v)]++
		}
	}
	return counts
}
