package lifecycle

import (
	"slices"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/policy"
)

// Selection lists all the skills that a query selects, each as a bulk action takes it.
func (s *State) Selection(by Principal, q QueueQuery) (api.Selection, error) {
	if err := s.Authorize(by, Review, Target{}); err != nil {
		return api.Selection{}, err
	}
	selection := api.Selection{Position: s.position, Skills: []api.Selected{}}
	keys := s.matchQueue(by, q).keys
	slices.SortFunc(keys, sortKey.compare)
	for _, key := range keys {
		sk := s.skills[key.name]
		v := sk.current(by)
		changed := max(sk.listedAt(v), sk.decidedAt, v.ScanPosition)
		if v.opinion != nil {
			changed = max(changed, v.opinion.position)
		}
		if by.oversees(sk.Name) {
			selection.Skills = append(selection.Skills, api.Selected{Listed: sk.listed(v), Changed: changed})
		}
	}
	return selection, nil
}

func (sk *Skill) listed(v *Version) api.Listed {
	return api.Listed{Name: sk.Name, Digest: v.Digest, Scan: v.Scan}
}

var bulkActions = map[api.BulkAction]Action{api.BulkApprove: Approve, api.BulkReject: Refuse, api.BulkPublish: Publish}

// Obstacle is why a bulk action leaves a skill out. Package review puts it in words.
type Obstacle int

// The obstacles. Those from Unscanned on mean that a draft must be opened to be approved.
const (
	NoObstacle Obstacle = iota
	OutOfScope
	NoLongerWaiting
	AboveCeiling
	AlreadyPublished
	InProject
	ScannedSince
	Unscanned
	AwaitingOpinion
	Flagged
	HeldBack
	AfterRefusal
	OtherBase
	HasNews
	ChangesGrant
	OwnDraft
	VotedOtherGrant
	ExcludesAgent
)

// BulkStep is what a bulk action comes to for one skill.
type BulkStep struct {
	LeftOut Obstacle
	// Standing is the version's, if that is why it is left out.
	Standing api.Standing
	// Decision still has no ID. An approval holds only while the skill stays as it is now.
	Decision api.Decision
}

// PlanBulk returns a step for each skill of a request.
func (s *State) PlanBulk(by Principal, b api.Bulk) ([]BulkStep, error) {
	action, known := bulkActions[b.Action]
	if !known {
		return nil, api.RefuseField(api.Invalid, "action", "%.40q cannot be done in bulk; use approve, reject or publish", b.Action)
	}
	if err := s.Authorize(by, action, Target{}); err != nil {
		return nil, err
	}
	if len(b.Skills) == 0 || len(b.Skills) > api.MaxBulk {
		return nil, api.RefuseField(api.Invalid, "skills", "give 1 to %d skills at a time", api.MaxBulk)
	}
	if err := checkReason(b.Reason); err != nil && b.Action == api.BulkReject {
		return nil, err
	}
	steps := make([]BulkStep, len(b.Skills))
	for i, listed := range b.Skills {
		steps[i].LeftOut = s.bulkObstacle(by, b.Action, listed)
		switch steps[i].LeftOut {
		case NoObstacle:
			steps[i].Decision = s.bulkDecision(b, listed)
		case NoLongerWaiting:
			steps[i].Standing = s.skills[listed.Name].Version(listed.Digest).Standing
		}
	}
	return steps, nil
}

func (s *State) bulkObstacle(by Principal, action api.BulkAction, listed api.Listed) Obstacle {
	sk := s.skills[listed.Name]
	v := sk.Version(listed.Digest)
	switch {
	case v == nil || !by.oversees(sk.Name):
		return OutOfScope
	case v.Standing != api.Pending && (action != api.BulkPublish || v != sk.Active):
		return NoLongerWaiting
	case s.Authorize(by, bulkActions[action], Target{Skill: sk.Name, Digest: v.Digest}) != nil:
		return AboveCeiling
	case action == api.BulkPublish && sk.published != nil:
		return AlreadyPublished
	case action == api.BulkPublish && sk.Project:
		return InProject
	case action != api.BulkApprove:
		return NoObstacle
	case v.Scan != listed.Scan:
		return ScannedSince
	}
	return s.approvalObstacle(by, sk, v)
}

func (s *State) bulkDecision(b api.Bulk, listed api.Listed) api.Decision {
	if b.Action != api.BulkApprove {
		return api.Decision{Verb: api.Verb(b.Action), Digest: listed.Digest, Reason: b.Reason}
	}
	sk := s.skills[listed.Name]
	// An update stays as confined as the active version is.
	unconfined := b.Unconfined && sk.bulkMayUnconfine(sk.Version(listed.Digest)) || sk.Active != nil && sk.Active.Unconfined
	return api.Decision{Verb: api.Approve, Digest: listed.Digest, Scan: listed.Scan, Revision: s.revision(sk.Name), Unconfined: unconfined}
}

// approvalObstacle says why a waiting draft cannot be approved from a list, unopened.
func (s *State) approvalObstacle(by Principal, sk *Skill, v *Version) Obstacle {
	leftWithout := func(e api.Exclusion) bool { return e.Loses || e.Agent == sk.Agent }
	hasOtherGrant := func(cast *vote) bool {
		unconfined := policy.With(sk.GrantFor(v), []events.Permission{policy.Unconfined})
		return !sameGrant(cast.Grant, sk.GrantFor(v)) && (!sk.bulkMayUnconfine(v) || !sameGrant(cast.Grant, unconfined))
	}
	switch {
	case v.Scan == "":
		return Unscanned
	case v.AwaitsOpinion:
		return AwaitingOpinion
	case len(v.Warnings) > 0:
		return Flagged
	case sk.Damage != "":
		return HeldBack
	case v.refused, sk.Active == nil && len(sk.decisions) > 0:
		return AfterRefusal
	case sk.undoes(v) != nil:
		return OtherBase
	case sk.News(v) != nil:
		return HasNews
	case sk.Active != nil && !sameGrant(sk.GrantFor(v), sk.Active.Grant):
		return ChangesGrant
	case s.Authorize(by, Approve, Target{Skill: sk.Name, Digest: v.Digest}) != nil:
		return AboveCeiling
	case s.checkApprover(by, sk, v) != nil:
		return OwnDraft
	case slices.ContainsFunc(s.standingVotes(sk, v), hasOtherGrant):
		return VotedOtherGrant
	case slices.ContainsFunc(s.Excluded(sk, v), leftWithout):
		return ExcludesAgent
	}
	return NoObstacle
}

// bulkMayUnconfine reports whether v is a new skill that declares nothing.
func (sk *Skill) bulkMayUnconfine(v *Version) bool {
	return sk.Active == nil && len(v.Manifest.Tools)+len(v.Manifest.Domains) == 0
}
