package lifecycle

import (
	"slices"
	"time"

	"github.com/skillbus/skillbus/events"
)

const (
	// digestAfter is how long a digest waits for the next approval of a batch.
	digestAfter = 2 * time.Second
	// digestWithin bounds its wait for updates that are still on their way.
	digestWithin = 5 * time.Minute
)

// ruleApproval is an approval by rule that no digest has listed.
type ruleApproval struct {
	events.ApprovedUpdate
	time time.Time
}

func (s *State) approvedByRule(sk *Skill, v *Version, e events.Event, rule *events.FollowRule) {
	s.ruleApprovals = append(s.ruleApprovals, ruleApproval{time: e.Time, ApprovedUpdate: events.ApprovedUpdate{
		Skill: sk.Name, Number: v.Number, Digest: v.Digest, Commit: rule.Commit, SetBy: rule.SetBy,
	}})
}

// updatesApproved leaves the approvals that came while the digest was on its way.
func (s *State) updatesApproved(digest *events.UpdatesApproved) {
	s.ruleApprovals = slices.Delete(s.ruleApprovals, 0, min(len(digest.Updates), len(s.ruleApprovals)))
}

// NextApprovalDigest says when ApprovalDigest next has an event: once the updates that
// came together have all passed.
func (s *State) NextApprovalDigest(string, time.Time) (time.Time, bool) {
	if len(s.ruleApprovals) == 0 {
		return time.Time{}, false
	}
	latest := s.ruleApprovals[0].time.Add(digestWithin)
	for name := range s.FollowedDrafts() {
		if f := s.Following(name); f != nil && len(f.Reasons) == 0 && f.ApprovesAt.Before(latest) {
			return latest, true
		}
	}
	if quiet := s.ruleApprovals[len(s.ruleApprovals)-1].time.Add(digestAfter); quiet.Before(latest) {
		return quiet, true
	}
	return latest, true
}

// ApprovalDigest lists the approvals by rule since the last digest. Being an event, it
// reaches each destination as one message, however many workers there are.
func (s *State) ApprovalDigest(_ string, now time.Time) (events.Data, error) {
	if at, ok := s.NextApprovalDigest(events.Server, now); !ok || now.Before(at) {
		return nil, nil
	}
	digest := &events.UpdatesApproved{}
	for _, u := range s.ruleApprovals[:min(len(s.ruleApprovals), events.MaxDigestUpdates)] {
		digest.Updates = append(digest.Updates, u.ApprovedUpdate)
	}
	return digest, nil
}

const (
	// failingTooLong outlasts a restart of the repository's server, or a spell offline.
	failingTooLong = time.Hour
	// stallGap gathers the drafts that stop qualifying one after another.
	stallGap = time.Minute
)

// NextStall says when Stall has an event: for a draft that was left to the rule and has
// stopped qualifying, or with events.Server for a source that keeps failing.
func (s *State) NextStall(name string, _ time.Time) (time.Time, bool) {
	_, at := s.nextStalled(name)
	return at, !at.IsZero()
}

func (s *State) nextStalled(name string) (first *Source, at time.Time) {
	if s.Held() != nil {
		return nil, at
	}
	if name != events.Server {
		if src := s.SourceOf(name); s.isStalled(s.skills[name]) {
			return src, later(src.stalled.Add(stallGap), s.skills[name].Newest.Created)
		}
		return nil, at
	}
	for _, src := range s.sources {
		due := src.FailingSince.Add(failingTooLong)
		if !src.removed && src.Error != "" && src.stalled.Before(due) && (first == nil || due.Before(at)) {
			first, at = src, due
		}
	}
	return first, at
}

func (s *State) isStalled(sk *Skill) bool {
	if sk == nil || !sk.Newest.leftToRule {
		return false
	}
	f := s.Following(sk.Name)
	return f != nil && len(f.Reasons) > 0
}

// Stall reports everything in one source that needs a person. Its event is about the server.
func (s *State) Stall(name string, now time.Time) (events.Data, error) {
	src, at := s.nextStalled(name)
	if src == nil || now.Before(at) {
		return nil, nil
	}
	stalled := &events.SourceStalled{Scope: src.Scope, Error: src.Error}
	for _, sk := range s.byScope[src.Scope] {
		if len(stalled.Drafts) < events.MaxDigestUpdates && s.isStalled(sk) {
			stalled.Drafts = append(stalled.Drafts, events.StalledDraft{Skill: sk.Name, Digest: sk.Newest.Digest})
		}
	}
	return stalled, nil
}

// noteLeftToRule follows a draft's first scan, of which people hear only if it needs them.
func (s *State) noteLeftToRule(sk *Skill, scan *events.SkillScanned) {
	if !scan.Rescan && scan.Digest == sk.Newest.Digest {
		sk.Newest.leftToRule = s.Following(sk.Name).NeedsNobody()
	}
}

func (s *State) sourceStalled(e events.Event, stalled *events.SourceStalled) {
	if src := s.Source(stalled.Scope); src != nil {
		src.stalled = e.Time
	}
	for _, draft := range stalled.Drafts {
		if v := s.skills[draft.Skill].Version(draft.Digest); v != nil {
			v.leftToRule = false
		}
	}
}
