package notifier

import (
	"slices"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/bus/worker"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/review"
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
	// isFollowed says that a followed source made the version, and following what the
	// rule will do if it waits.
	isFollowed bool
	following  *api.Following
	// needsTwo says that two people must approve it, and tooFew that fewer can.
	needsTwo, tooFew bool
	// grantEdits is how a vote's grant differs from the default, and voteStands
	// says that the vote still waits.
	grantEdits string
	voteStands bool
	// isDeleted says that the skill still waits to be revoked or kept.
	isDeleted bool
	item      worker.Item
	// isResult says that the event ends a run whose output the destination gets.
	isResult bool
	// hidesArchive says that the destination takes data.output for a run's text.
	hidesArchive bool
}

func (d Destination) noticeOf(log *store.Log, item worker.Item, e events.Event) notice {
	n := notice{Event: e, item: item}
	_, endsRun := e.Data.(*events.RunFinished)
	n.hidesArchive = endsRun && d.results != nil
	log.View(func(s *lifecycle.State) {
		if stalled, ok := e.Data.(*events.SourceStalled); ok && len(stalled.Drafts) > 0 {
			n.following = s.Following(stalled.Drafts[0].Skill)
		}
		sk := s.Skill(e.Subject)
		if v := sk.VersionOf(e.Data); v != nil {
			n.version, n.news, n.excluded = v.Version, sk.News(v), s.Excluded(sk, v)
			if src := s.SourceOf(sk.Name); src != nil && src.FollowSeconds != nil && v.Origin != nil {
				n.isFollowed, n.following = true, s.Following(sk.Name)
			}
			n.isDeleted = sk.Deletion().Undecided()
			n.addVotes(s, sk, v)
			n.isResult = endsRun && d.results != nil && v.Level <= *d.results
		}
	})
	return n
}

func (n *notice) addVotes(s *lifecycle.State, sk *lifecycle.Skill, v *lifecycle.Version) {
	grant := sk.GrantFor(v)
	if vote, ok := n.Data.(*events.VoteCast); ok {
		n.grantEdits, n.voteStands = review.GrantDifference(grant, vote.Grant), s.VoteStands(sk, vote.ID)
		grant = vote.Grant
	}
	n.needsTwo, n.tooFew = s.Approvers(v) == 2, s.TooFewApprovers(sk, v, grant)
}

// wants reports whether the destination hears of n. By default, people are not told
// of a draft that is already decided. A program is told all the same, so that what
// it gets does not depend on when it was reachable.
func (d Destination) wants(n notice) bool {
	if _, erases := n.Data.(*events.SkillErased); n.version.Standing == api.Erased && !erases {
		return false // Its deletion may still be to come.
	}
	if slices.Contains(d.listed, n.Data.Name()) {
		return true
	}
	switch data := n.Data.(type) {
	case *events.SkillScanned:
		if data.Rescan {
			return len(data.NewWarnings) > 0
		}
		return !n.isLeftToDigest() && (!d.forPeople || n.version.Standing == api.Pending)
	case *events.SkillApproved:
		return data.Rule == nil
	case *events.OpinionRecorded:
		return len(data.NewWarnings) > 0
	case *events.SkillDeletedUpstream:
		return !d.forPeople || n.isDeleted
	case *events.VoteCast:
		return !d.forPeople || n.voteStands
	case *events.RunFinished:
		return d.wantsRun(n, data)
	}
	return true
}
