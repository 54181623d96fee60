package lifecycle

import (
	"slices"
	"strings"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
)

// Queued is a skill with its current version.
type Queued struct {
	api.Summary
	Version api.Version
	// Grant is the version's, or what approving it gives.
	Grant []events.Permission
	// News and Excluded are a waiting draft's.
	News     *api.News
	Excluded []api.Exclusion
	// NeedsReading says why a waiting draft cannot be approved from the list.
	NeedsReading Obstacle
	// Selectable says that a bulk action may take it.
	Selectable bool
}

// QueueQuery selects skills for a person: the best matches first, and otherwise the
// newest. Its Sort and Limit are ignored.
type QueueQuery struct {
	api.Query
	// Commit selects the versions that a source found in it.
	Commit string
	// AsOf, unless it is 0, leaves out what joined the list after that position.
	AsOf uint64
}

// ReviewQueue is one page of skills, and the number of each status in all.
type ReviewQueue struct {
	Skills                      []Queued
	Next                        string
	Pending, Approved, Rejected int
	// ByRule is how many of Pending need nobody.
	ByRule int
	// Matches counts the skills on all pages, and Newer those that AsOf leaves out.
	Matches, Newer int
	// Categories counts the matches that each would have, by its name in lower case.
	Categories map[string]int
	// Commits counts the matches from each commit.
	Commits map[string]int
}

// ReviewQueue is List for a person, who may be able to decide straight from it.
func (s *State) ReviewQueue(by Principal, q QueueQuery) (ReviewQueue, error) {
	if err := s.Authorize(by, Browse, Target{}); err != nil {
		return ReviewQueue{}, err
	}
	p, err := newSkillPage(api.ByRelevance, q.After, skillsPerPage)
	if err != nil {
		return ReviewQueue{}, err
	}
	found, counts := s.matchQueue(by, q), s.Counts(by)
	for _, key := range found.keys {
		p.add(key)
	}
	keys, next := p.result()
	queue := ReviewQueue{
		Next: next, Pending: counts[api.PendingApproval], Approved: counts[api.Approved], Rejected: counts[api.Rejected],
		Matches: len(found.keys), Newer: found.newer, Categories: found.categories, Commits: found.commits,
		ByRule: s.ByRule(by),
	}
	for _, key := range keys {
		queue.Skills = append(queue.Skills, s.queued(by, s.skills[key.name]))
	}
	return queue, nil
}

func (s *State) queued(by Principal, sk *Skill) Queued {
	v := sk.current(by)
	queued := Queued{Summary: s.summary(by, sk, v), Version: sk.seenBy(by, v), Grant: sk.GrantFor(v)}
	allows := func(action api.BulkAction) bool { return s.bulkObstacle(by, action, sk.listed(v)) == NoObstacle }
	queued.Selectable = allows(api.BulkReject) || allows(api.BulkPublish)
	if v.Standing != api.Pending || !by.oversees(sk.Name) {
		return queued
	}
	queued.News, queued.Excluded = sk.News(v), s.Excluded(sk, v)
	if s.Authorize(by, Approve, Target{}) == nil {
		queued.NeedsReading = s.approvalObstacle(by, sk, v)
	}
	return queued
}

// queueMatches has its keys in no order.
type queueMatches struct {
	keys                []sortKey
	newer               int
	categories, commits map[string]int
}

func (s *State) matchQueue(by Principal, q QueueQuery) queueMatches {
	found := queueMatches{categories: map[string]int{}, commits: map[string]int{}}
	category, words := strings.ToLower(q.Category), newSearch(q.Search)
	q.Category = "" // The other categories are counted too.
	for sk := range s.index.candidates(by, q.Status, "").all {
		key, ok := sk.match(by, q.Query, words)
		if !ok {
			continue
		}
		v := sk.seenBy(by, sk.current(by))
		if q.Commit != "" && (v.Origin == nil || v.Origin.Commit != q.Commit) {
			continue
		}
		itsCategory := strings.ToLower(v.Manifest.Category)
		found.categories[itsCategory]++
		switch {
		case category != "" && category != itsCategory:
		case q.AsOf != 0 && key.listedAt > q.AsOf:
			found.newer++
		default:
			found.keys = append(found.keys, key)
			if v.Origin != nil {
				found.commits[v.Origin.Commit]++
			}
		}
	}
	delete(found.categories, "")
	return found
}

// NextDraft returns the waiting draft that follows a version in the queue, or after the
// last one the first. Its Name is empty if no other waits.
func (s *State) NextDraft(by Principal, q QueueQuery, from api.Listed) (api.Listed, error) {
	sk, v, err := s.find(by, from.Name, from.Digest)
	if err != nil {
		return api.Listed{}, err
	}
	q.Status = api.PendingApproval
	keys := slices.DeleteFunc(s.matchQueue(by, q).keys, func(key sortKey) bool { return key.name == sk.Name })
	if len(keys) == 0 {
		return api.Listed{}, nil
	}
	score, _ := newSearch(q.Search).score(sk.Name, new(sk.seenBy(by, v).Manifest))
	slices.SortFunc(keys, sortKey.compare)
	i, _ := slices.BinarySearchFunc(keys, sortKey{score, v.submitted, sk.Name}, sortKey.compare)
	next := s.skills[keys[i%len(keys)].name]
	return next.listed(next.current(by)), nil
}

// ByRule counts the waiting drafts, of those that by may see, that need nobody because
// their source is followed.
func (s *State) ByRule(by Principal) (drafts int) {
	for scope, skills := range s.byScope {
		if s.Source(scope) == nil {
			continue
		}
		for _, sk := range skills {
			if sk.Active != nil && s.Following(sk.Name).NeedsNobody() && sk.canSee(by, sk.Newest) {
				drafts++
			}
		}
	}
	return drafts
}

// Queue sums up the drafts that wait.
func (s *State) Queue() api.Queue { return s.QueueFor(anyOwner) }

// QueueFor is Queue, but for a person counts only the drafts that they may see.
func (s *State) QueueFor(by Principal) (q api.Queue) {
	for _, sk := range s.undecidedDeletions() {
		if by.Role == api.Agent || sk.canSee(by, sk.Active) {
			q.Deleted++
		}
	}
	for sk := range s.index.at(indexKey{allOwners, api.PendingApproval}, "").all {
		if by.Role.IsPerson() && !sk.canSee(by, sk.Newest) {
			continue
		}
		q.Pending++
		if sk.Newest.Scan == "" {
			q.Unscanned++
		}
		if s.Following(sk.Name).NeedsNobody() {
			q.ByRule++
		} else if q.Oldest.IsZero() || sk.Newest.Created.Before(q.Oldest) {
			q.Oldest = sk.Newest.Created
		}
	}
	return q
}
