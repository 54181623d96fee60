package notifier

import (
	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/bus/worker"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/store"
)

// notice is an event to send, with what the state knows of its version.
type notice struct {
	events.Event
	// version is the one that the event is about, as it stands now. It is empty
	// for an event about the skill as a whole.
	version api.Version
	// news and excluded are that version's.
	news     *api.News
	excluded []api.Exclusion
	item     worker.Item
}

func noticeOf(log *store.Log, item worker.Item, e events.Event) notice {
	n := notice{Event: e, item: item}
	log.View(func(s *lifecycle.State) {
		sk := s.Skill(e.Subject)
		if v := sk.VersionOf(e.Data); v != nil {
			n.version, n.news, n.excluded = v.Version, sk.News(v), s.Excluded(sk, v)
		}
	})
	return n
}

// sentByDefault reports whether a destination that lists no events hears of n. People
// are not told of a draft that is already decided. A program is told all the
// same, so that what it gets does not depend on when it was reachable.
func (n notice) sentByDefault(forPeople bool) bool {
	switch data := n.Data.(type) {
	case *events.SkillScanned:
		if data.Rescan {
			return len(data.NewWarnings) > 0
		}
		return !forPeople || n.version.Standing == api.Pending
	case *events.OpinionRecorded:
		return len(data.NewWarnings) > 0
	case *events.RunFinished:
		return data.Outcome != events.Succeeded
	}
	return true
}
