package lifecycle

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/policy"
	"github.com/skillbus/skillbus/pkg/schedule"
	"github.com/skillbus/skillbus/pkg/skill"
)

// maxAdditions is the most that a grant holds beyond what its version declares.
const maxAdditions = 200

// preparedGrant is a GrantPrepared that waits for its approval.
type preparedGrant struct {
	digest   string
	grant    []events.Permission
	revision int
}

// GrantFor returns v's grant if it is active, or else what approving it gives by
// default. The caller must not change it.
func (sk *Skill) GrantFor(v *Version) []events.Permission {
	if v == sk.Active {
		return v.Grant
	}
	if v.isErased() {
		return nil
	}
	return policy.With(policy.Without(policy.Declared(v.Manifest), sk.edits.Removed), sk.edits.Added)
}

// impliedGrant is what a SkillApproved gives with no GrantPrepared before it.
func impliedGrant(v *Version, unconfined bool) []events.Permission {
	grant := policy.Declared(v.Manifest)
	for i := range grant {
		grant[i].Timezone = ""
	}
	if unconfined {
		grant = append(grant, policy.Unconfined)
	}
	return grant
}

// confined returns a grant without its entry for being unconfined.
func confined(grant []events.Permission) []events.Permission {
	if !slices.Contains(grant, policy.Unconfined) {
		return grant
	}
	return policy.Without(grant, []events.Permission{policy.Unconfined})
}

func sameGrant(a, b []events.Permission) bool { return isWithin(a, b) && isWithin(b, a) }

// isWithin reports whether every entry of grant is also in other.
func isWithin(grant, other []events.Permission) bool { return len(policy.Without(grant, other)) == 0 }

// editedGrant applies a decision's additions and removals to GrantFor.
func (s *State) editedGrant(by Principal, sk *Skill, v *Version, d api.Decision) ([]events.Permission, error) {
	grant, declared := sk.GrantFor(v), policy.Declared(v.Manifest)
	if len(d.Add) > maxAdditions+len(declared) {
		return nil, refuseTooManyAdditions()
	}
	add := policy.Common(declared, d.Add)
	for _, p := range policy.Without(d.Add, declared) {
		normal, err := policy.Normalize(p)
		if err != nil {
			return nil, api.RefuseField(api.Invalid, "add", "%v", err)
		}
		add = append(add, normal)
	}
	if d.Unconfined {
		add = append(add, policy.Unconfined)
	}
	if both := policy.Common(add, d.Remove); len(both) > 0 {
		return nil, api.RefuseField(api.Invalid, "remove", "%.200q is both added and removed; choose one", both[0])
	}
	for _, p := range policy.Without(d.Remove, grant) {
		if p != policy.Unconfined {
			return nil, refuseNotGranted(sk.Name, p, grant)
		}
	}
	for _, trigger := range policy.Triggers(policy.Without(add, grant)) {
		if err := s.checkTrigger(sk.Name, trigger); err != nil {
			return nil, err
		}
	}
	grant = policy.With(policy.Without(grant, d.Remove), add)
	if len(policy.Without(grant, declared)) > maxAdditions || len(policy.Triggers(grant)) > skill.MaxTriggers {
		return nil, refuseTooManyAdditions()
	}
	if onlyNarrows := d.Verb == api.ChangeGrant && len(add) == 0; opensAgentData(grant) && !onlyNarrows {
		return grant, s.Authorize(by, Entrust, Target{Skill: sk.Name})
	}
	return grant, nil
}

// CheckPermission returns p as a grant of this skill would record it, or says why
// none can hold it.
func (s *State) CheckPermission(by Principal, name string, p events.Permission) (events.Permission, error) {
	if _, err := s.authorizedSkill(by, Review, name, ""); err != nil {
		return p, err
	}
	p, err := policy.Normalize(p)
	if err != nil {
		return p, api.Refuse(api.Invalid, "%v", err)
	}
	if p.Kind == events.GrantCron {
		return p, s.checkTrigger(name, events.Trigger{Cron: p.Value, Timezone: p.Timezone})
	}
	return p, nil
}

func refuseTooManyAdditions() error {
	return api.RefuseField(api.OverLimit, "add",
		"a grant may have %d triggers, and %d entries that the skill does not declare; remove some first", skill.MaxTriggers, maxAdditions)
}

func refuseNotGranted(name string, p events.Permission, grant []events.Permission) error {
	var others []string
	for _, other := range grant {
		if other.Kind == p.Kind {
			others = append(others, other.String())
		}
	}
	if len(others) == 0 {
		return api.RefuseField(api.Invalid, "remove", "the grant of %s has no %.20s entry, so there is none to remove", name, p.Kind)
	}
	return api.RefuseField(api.Invalid, "remove", "the grant of %s has no %.200q; name an entry as it stands there: %.400s",
		name, p, strings.Join(others, ", "))
}

// changeGrant edits the grant of the active version.
func (s *State) changeGrant(by Principal, sk *Skill, v *Version, d api.Decision, decision events.Decision) (events.Data, error) {
	if v != sk.Active {
		return nil, api.Refuse(api.Conflict, "%s %s is %s, and only an active version has a grant to change; give it one as you approve it",
			sk.Name, api.ShortDigest(v.Digest), v.Standing)
	}
	grant, err := s.editedGrant(by, sk, v, d)
	if err != nil {
		return nil, err
	}
	if sameGrant(grant, v.Grant) {
		return nil, nil
	}
	endorsement, vote, err := s.tally(by, sk, v, d, grant)
	if err != nil {
		return nil, err
	}
	if endorsement == nil {
		return vote, nil
	}
	return &events.GrantChanged{
		Decision:    decision,
		Grant:       append([]events.Permission{}, grant...),
		Added:       policy.Without(grant, v.Grant),
		Removed:     policy.Without(v.Grant, grant),
		Endorsement: *endorsement,
	}, nil
}

// needsPreparing reports whether a SkillApproved would now give v anything other
// than this grant.
func (sk *Skill) needsPreparing(decision string, v *Version, grant []events.Permission) bool {
	if prepared, ok := sk.prepared[decision]; ok {
		return prepared.digest != v.Digest || !sameGrant(prepared.grant, grant)
	}
	return !sameGrant(grant, impliedGrant(v, slices.Contains(grant, policy.Unconfined)))
}

func (sk *Skill) grantPrepared(e events.Event, prepared *events.GrantPrepared) {
	if sk.prepared == nil {
		sk.prepared = map[string]preparedGrant{}
	}
	sk.prepared[prepared.ID] = preparedGrant{digest: prepared.Digest, grant: prepared.Grant, revision: e.Revision - sk.uncounted}
}

// takeGrant returns the grant that an approval of v puts in force.
func (sk *Skill) takeGrant(v *Version, approval *events.SkillApproved) []events.Permission {
	prepared, ok := sk.prepared[approval.ID]
	delete(sk.prepared, approval.ID)
	if ok && prepared.digest == v.Digest {
		return prepared.grant
	}
	return impliedGrant(v, approval.Unconfined)
}

func (s *State) grantChanged(sk *Skill, e events.Event, changed *events.GrantChanged) error {
	v := sk.Version(changed.Digest)
	if v == nil || v != sk.Active {
		return errors.New("changes the grant of a version that is not active")
	}
	edits := editsBetween(v.Grant, changed.Grant)
	if err := sk.setGrant(e, v, changed.Grant); err != nil {
		return err
	}
	sk.completeVote(v, changed.With)
	s.decided(sk, e, api.ChangeGrant, changed.Decision, EventSummary{With: changed.With, Comment: changed.Note, GrantEdits: edits})
	return nil
}

// setGrant gives a grant to the active version, or to the one that is about to be.
func (sk *Skill) setGrant(e events.Event, v *Version, grant []events.Permission) error {
	var crons []*schedule.Cron
	for _, trigger := range policy.Triggers(grant) {
		cron, err := schedule.ParseIn(trigger.Cron, trigger.Timezone)
		if err != nil {
			return fmt.Errorf("grants a trigger that cannot be read: %w", err)
		}
		crons = append(crons, cron)
	}
	before := sk.GrantFor(v)
	gained, lost := policy.Without(grant, before), policy.Without(before, grant)
	// A stub's empty grant is no edit of an owner's.
	if len(gained)+len(lost) > 0 && !v.isStub {
		sk.edits.Added = policy.With(policy.Without(sk.edits.Added, lost), policy.Without(gained, policy.Declared(v.Manifest)))
		sk.edits.Removed = policy.With(policy.Without(sk.edits.Removed, gained), lost)
	}
	if v != sk.Active || len(policy.Triggers(gained)) > 0 {
		sk.dueAfter = later(sk.dueAfter, e.Time)
	}
	if run := sk.runs.running(); run != nil && v == sk.Active {
		// A sandbox cannot be narrowed once it has started.
		isReach := func(p events.Permission) bool { return p.Kind != events.GrantCron }
		run.narrowed = run.narrowed || slices.ContainsFunc(policy.Common(run.grant, lost), isReach)
	}
	sk.crons, v.Grant, v.Unconfined = crons, grant, slices.Contains(grant, policy.Unconfined)
	return nil
}
