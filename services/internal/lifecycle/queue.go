package lifecycle

import "github.com/skillbus/skillbus/pkg/api"

// Queue sums up the drafts that wait for an owner.
func (s *State) Queue() (q api.Queue) {
	pending := s.shelves[shelf{allOwners, api.PendingApproval}]
	if pending == nil {
		return q
	}
	pending.Ascend(func(sk *Skill) bool {
		q.Pending++
		if sk.Newest.Scan == "" {
			q.Unscanned++
		}
		if q.Oldest.IsZero() || sk.Newest.Created.Before(q.Oldest) {
			q.Oldest = sk.Newest.Created
		}
		return true
	})
	return q
}
