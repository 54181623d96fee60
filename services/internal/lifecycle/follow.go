package lifecycle

import (
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/policy"
)

// To follow a source is an owner's standing approval of each update that asks for
// nothing new. Only the newest draft can pass: a repository takes a bad commit back
// by making another, so a draft that was replaced may be just what the wait is for.

// minBehind keeps a short wait from making a busy hour look like a skill that never
// gets its update.
const minBehind = time.Hour

// Following says what the rule will do with a skill's waiting draft. It is nil unless
// a followed source made that draft.
func (s *State) Following(name string) *api.Following {
	sk := s.skills[name]
	if sk == nil || sk.Newest.Standing != api.Pending || sk.Newest.Origin == nil {
		return nil
	}
	src, v := s.SourceOf(name), sk.Newest
	if src == nil || v.author != src.author {
		return nil
	}
	wait, followed := src.Follow()
	if !followed {
		return nil
	}
	if reasons := s.reasonsToAsk(src, sk, v); len(reasons) > 0 {
		return &api.Following{Reasons: reasons}
	}
	// Created is this server's time, which no committer can set.
	f := &api.Following{ApprovesAt: v.Created.Add(wait)}
	switch {
	case s.scans.outdated(v) || s.scans.outdated(sk.Active):
		f.Awaits = api.AwaitedScan
	case v.AwaitsOpinion:
		f.Awaits = api.AwaitedOpinion
	case !src.isSettled() || src.Pulled.Before(f.ApprovesAt):
		// A server that was down has not heard whether the commit was taken back.
		f.Awaits = api.AwaitedPull
	}
	if v.Created.Sub(sk.behindSince) > max(2*wait, minBehind) {
		f.BehindSince = sk.behindSince
	}
	return f
}

// reasonsToAsk compares v with the active version, which a person or this rule
// approved. The rule passes nothing new, so small updates cannot add up to something.
func (s *State) reasonsToAsk(src *Source, sk *Skill, v *Version) (reasons []api.FollowReason) {
	add := func(reason api.FollowReason, holds bool) {
		if holds {
			reasons = append(reasons, reason)
		}
	}
	active := sk.Active
	add(api.Overruled, sk.overruled || v.refused)
	if active == nil || active.Origin == nil || active.Origin.Repository != src.URL {
		add(api.FirstVersion, len(reasons) == 0)
		return reasons
	}
	// Scans by different rules, or none, say nothing of what the update adds.
	if !s.scans.outdated(v) && !s.scans.outdated(active) {
		add(api.NewWarning, len(added(active.Accepted, v.WarningIDs())) > 0)
		add(api.NewFact, len(v.observed.factsBeyond(active.observed)) > 0)
		add(api.NotFullyScanned, !v.isFullyScanned() || v.Rules != active.Rules)
		add(api.ChangedUnasked, v.changesUnasked(active))
	}
	sameDeclarations := v.Level == active.Level && sameGrant(policy.Declared(v.Manifest), policy.Declared(active.Manifest))
	add(api.ChangedDeclaration, !sameDeclarations || !sameGrant(sk.GrantFor(v), active.Grant))
	// Unconfined is no reason: it opens no folder and no secret, and it is how the many
	// skills that declare nothing are approved.
	add(api.SecretOrFolder, opensAgentData(confined(active.Grant)))
	add(api.HeldBack, sk.Damage != "" || s.Held() != nil || src.resumed || sk.mayBeOverruled)
	add(api.FollowerLostRight, !s.mayStillApprove(src.setBy, sk, v) || src.with != nil && !s.mayStillApprove(src.with, sk, v))
	add(api.FollowedByOne, s.Approvers(v) == 2 && src.with == nil)
	return reasons
}

// isFullyScanned is false if a warning stands for text that nothing has read. Such a
// warning may keep its ID while the text changes, so accepting it once is not enough.
func (v *Version) isFullyScanned() bool {
	isGap := func(w events.Warning) bool { return w.Rule == "unreadable" || w.Rule == "second-opinion-incomplete" }
	opinionFailed := v.opinion != nil && !v.hasAnswer()
	return v.Rules != "" && !v.observed.partial && !opinionFailed && !slices.ContainsFunc(v.Warnings, isGap)
}

// mayStillApprove reports whether a person could give this approval in person now.
func (s *State) mayStillApprove(follower *account, sk *Skill, v *Version) bool {
	by, on := s.principalOf(follower), Target{Skill: sk.Name, Digest: v.Digest}
	return s.Authorize(by, Approve, on) == nil && (!opensAgentData(sk.Active.Grant) || s.Authorize(by, Entrust, on) == nil)
}

// followStopped returns the reason that every draft of a followed source has, if any.
func (s *State) followStopped(src *Source) api.FollowReason {
	hasLostRight := func(follower *account) bool {
		return follower != nil && s.Authorize(s.principalOf(follower), Approve, Target{Skill: src.Scope + "/"}) != nil
	}
	switch {
	case src.FollowSeconds == nil:
		return ""
	case hasLostRight(src.setBy) || hasLostRight(src.with):
		return api.FollowerLostRight
	case s.settings.approvers == events.TwoApprovers && src.with == nil:
		return api.FollowedByOne
	}
	return ""
}

// FollowedDrafts yields the skills whose waiting drafts a followed source made.
func (s *State) FollowedDrafts() iter.Seq[string] {
	return func(yield func(string) bool) {
		for scope, src := range s.sources {
			if src.removed || src.FollowSeconds == nil {
				continue
			}
			for _, sk := range s.byScope[scope] {
				if sk.Newest.Standing == api.Pending && !yield(sk.Name) {
					return
				}
			}
		}
	}
}

// NextConfirmation says when to look whether a skill's source still has the draft, as
// its wait ends. The drafts that come due within a second share one look.
func (s *State) NextConfirmation(name string, _ time.Time) (time.Time, bool) {
	f, src := s.Following(name), s.SourceOf(name)
	if f == nil || f.Awaits != api.AwaitedPull || !src.isSettled() {
		return time.Time{}, false
	}
	return later(f.ApprovesAt, src.Pulled.Add(time.Second)), true
}

// Confirm records a look, begun at that time, which found nothing new in a skill's
// source, if its draft needs that.
func (s *State) Confirm(name string, looked time.Time) (events.Data, error) {
	if at, ok := s.NextConfirmation(name, looked); !ok || looked.Before(at) {
		return nil, nil
	}
	src := s.SourceOf(name)
	return &events.SourcePulled{
		Scope: src.Scope, Commit: src.Commit, Skills: src.Skills, Problems: src.Problems, ProblemCount: src.ProblemCount,
	}, nil
}

// NextApproval says when ApproveByRule has an event for a skill, unless another
// comes first.
func (s *State) NextApproval(name string, _ time.Time) (time.Time, bool) {
	f := s.Following(name)
	if f == nil || len(f.Reasons) > 0 || f.Awaits != "" {
		return time.Time{}, false
	}
	return f.ApprovesAt, true
}

// ApproveByRule approves a followed source's update that asks for nothing new and has
// waited its time, under the active version's grant. Like a person's approval, it
// gives a GrantPrepared first if that grant needs one.
func (s *State) ApproveByRule(name string, now time.Time) (events.Data, error) {
	if at, ok := s.NextApproval(name, now); !ok || now.Before(at) {
		return nil, nil
	}
	sk, src := s.skills[name], s.SourceOf(name)
	v := sk.Newest
	// Every worker arrives at the same ID. No token's name has a colon.
	decision := events.Decision{ID: fmt.Sprint("follow:", v.submitted), Digest: v.Digest, By: "follow:" + src.Scope}
	rule := &events.FollowRule{
		Source: src.Scope, SetBy: src.By, Principal: src.setBy.id, WaitSeconds: *src.FollowSeconds,
		Baseline: sk.Active.Digest, Commit: v.Origin.Commit,
	}
	return sk.approvalEvent(v, sk.Active.Grant, events.SkillApproved{Decision: decision, Rule: rule}), nil
}
