package lifecycle

import (
	"cmp"
	"slices"

	"github.com/skillbus/skillbus/pkg/api"
)

const feedPageSize = 50

// FeedQuery asks for one page of the recent runs of all skills.
type FeedQuery struct {
	// Before is the Next of the page before, or 0 for the newest runs.
	Before uint64
	// Troubled leaves out all but the runs that went wrong.
	Troubled bool
}

// Feed is a page of runs, the latest trigger first. Next is 0 on the last page.
type Feed struct {
	Runs []api.Run
	Next uint64
}

// Feed lists the recent runs of every skill.
func (s *State) Feed(by Principal, q FeedQuery) (Feed, error) {
	if err := s.Authorize(by, ReadSkills, Target{}); err != nil {
		return Feed{}, err
	}
	// One run beyond the page shows that there is another page.
	var newest []*run
	for _, sk := range s.triggered {
		for _, r := range slices.Backward(sk.runs.recent) {
			if len(newest) > feedPageSize && r.fired.position < newest[feedPageSize].fired.position {
				break
			}
			if q.Before != 0 && r.fired.position >= q.Before || q.Troubled && !r.Troubled() || !sk.canSeeRun(by, r) {
				continue
			}
			at, _ := slices.BinarySearchFunc(newest, r, func(a, b *run) int { return cmp.Compare(b.fired.position, a.fired.position) })
			newest = slices.Insert(newest, at, r)
			newest = newest[:min(len(newest), feedPageSize+1)]
		}
	}
	var feed Feed
	if len(newest) > feedPageSize {
		newest = newest[:feedPageSize]
		feed.Next = newest[feedPageSize-1].fired.position
	}
	for _, r := range newest {
		feed.Runs = append(feed.Runs, s.skills[r.Skill].describeRun(r))
	}
	return feed, nil
}
