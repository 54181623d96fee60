package lifecycle

import (
	"errors"
	"fmt"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
)

var errNoVersion = errors.New("names a version that the log does not hold")

// applyToSkill folds in an event, and brings up to date what follows from the skill.
func (s *State) applyToSkill(e events.Event) error {
	if s.isOvertaken(e) {
		return nil
	}
	sk := s.skills[e.Subject]
	if sk == nil {
		created, ok := e.Data.(*events.SkillCreated)
		if !ok {
			return errNoVersion
		}
		sk = s.addSkill(e, created)
	}
	before := sk.indexKey()
	err := s.applyByKind(sk, e)
	if s.opinions.model != "" && !events.Trimmable(e.Data) {
		s.markAwaitedOpinions(sk)
	}
	s.touchRunner(sk)
	s.scans.recount(sk)
	s.index.move(sk, before)
	return err
}

func (s *State) addSkill(e events.Event, created *events.SkillCreated) *Skill {
	sk := &Skill{
		Name: e.Subject, Agent: created.Agent, Project: created.Project,
		holder: s.accounts.of(created.Agent, e.ID), fromSource: created.Origin != nil,
	}
	s.skills[sk.Name] = sk
	if scope, bare := skill.SplitName(sk.Name); scope != "" {
		s.byBareName[bare] = append(s.byBareName[bare], sk)
		s.byScope[scope] = append(s.byScope[scope], sk)
	}
	return sk
}

// applyByKind has each case in the file of the rule that appends it.
func (s *State) applyByKind(sk *Skill, e events.Event) error {
	switch data := e.Data.(type) {
	case *events.SkillCreated:
		s.created(sk, e, data)
	case *events.SkillScanned:
		return s.scanned(sk, e, data)
	case *events.OpinionRecorded:
		return s.opinionRecorded(sk, e, data)
	case *events.SkillApproved:
		return s.approved(sk, e, data)
	case *events.VoteCast:
		return s.voteCast(sk, e, data)
	case *events.VotesRejected:
		return sk.votesRejected(e, data)
	case *events.GrantPrepared:
		sk.grantPrepared(e, data)
	case *events.GrantChanged:
		return s.grantChanged(sk, e, data)
	case *events.SkillRejected:
		return s.refused(sk, e, api.Reject, data.Decision, data.Reason)
	case *events.SkillRevoked:
		return s.refused(sk, e, api.Revoke, data.Decision, data.Reason)
	case *events.SkillErased:
		return s.erased(sk, e, data)
	case *events.SkillShared:
		s.setShared(sk, e, data.By, true)
	case *events.SkillUnshared:
		s.setShared(sk, e, data.By, false)
	case *events.SkillAssigned:
		s.assigned(sk, e, data)
	case *events.DraftWithdrawn:
		s.draftWithdrawn(sk, e, data)
	case *events.SkillDeletedUpstream:
		s.deletedUpstream(sk, e, data)
	case *events.SkillKept:
		sk.kept(e, data)
	case *events.SkillPublished:
		s.published(sk, e, data)
	case *events.SkillUnpublished:
		s.unpublished(sk, e, data)
	case *events.SkillAdded:
		s.countReaddition(sk, e, data)
		return s.chosen(sk, e, data.Agent, true)
	case *events.SkillRemoved:
		return s.chosen(sk, e, data.Agent, false)
	case *events.TriggerFired:
		sk.fired(data)
		s.applyRun(sk, e)
	case *events.RunStarted:
		sk.runStarted(data)
		s.applyRun(sk, e)
	case *events.RunFinished:
		s.applyRun(sk, e)
	case *events.RunDismissed:
		sk.uncounted++
		s.applyRun(sk, e)
	default:
		return fmt.Errorf("is a %s, which is not about a skill", e.Data.Name())
	}
	return nil
}

// applyToServer folds in an event that is about no skill.
func (s *State) applyToServer(r Record) {
	s.touchForServer(r.Data)
	s.applyToSources(r.Event)
	s.applyToCredentials(r)
	s.settings.apply(r.Event)
	s.hold.apply(r.Event)
	switch data := r.Data.(type) {
	case *events.UpdatesApproved:
		s.updatesApproved(data)
	case *events.ScannerConfigured:
		s.scannerConfigured(r.Event, data)
	case *events.OpinionConfigured:
		s.opinionConfigured(data)
	case *events.LogErased:
		s.tombstoneAdded(r.Event, data)
	}
}
