package lifecycle

import (
	"slices"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/schedule"
	"github.com/skillbus/skillbus/pkg/skill"
)

// Skill is one full name and all its versions. Outside this package it is read
// only, and only while the State is held.
type Skill struct {
	Name    string
	Agent   string
	Shared  bool
	Project bool
	// Versions has one entry for each digest, in order of first submission.
	Versions []*Version
	Newest   *Version
	Active   *Version
	Damage   string

	// holder is the principal that Agent names.
	holder *account
	// deletion says that the skill's source has lost it.
	deletion *api.Deletion
	// byDigest is nil while Versions is short enough to search.
	byDigest map[string]*Version
	// history is for display. No rule reads it.
	history   []storedEntry
	decisions []api.Outcome
	// votes are the first of two approvals. A voteRejection ends those on a version that
	// is no waiting draft, and so is no decision on the version.
	votes          []*vote
	voteRejections []api.Outcome
	// decidedLast holds from a decision until an owner submits files that were
	// never refused, as an import does. An agent's new draft does not end it, or
	// redrafting would keep a refused copy in place.
	decidedLast bool
	// overruled holds from a rejection, a revocation, a rollback or an erasure until a
	// person approves the newest version. mayBeOverruled says that the log may have lost one.
	overruled, mayBeOverruled bool
	// fromSource says that a source made the first version.
	fromSource bool
	// behindSince is when a draft last came while none was waiting.
	behindSince time.Time
	// decidedAt, revokedAt and assignedAt are the positions of the latest such events.
	decidedAt, revokedAt, assignedAt uint64
	// crons are the active version's triggers. No time up to dueAfter is due:
	// it was before the approval, or it has fired.
	crons    []*schedule.Cron
	dueAfter time.Time
	runs     runs

	// published is nil unless the skill is in the catalogue.
	published *publication
	// uncounted is how many of its events State.revision leaves out.
	uncounted int

	departures departures

	// edits is what owners have added to and removed from its grants. It outlasts
	// versions, so a removal also holds against one that drops a declaration and
	// another that brings it back.
	edits GrantEdits
	// prepared is keyed by the ID of the decision.
	prepared map[string]preparedGrant
}

// Version is an api.Version, with what only the server needs of it.
type Version struct {
	api.Version
	Level   skill.Level
	Archive events.Archive
	// ScanPosition is where the latest scan's findings are, and Rules what
	// that scan applied.
	ScanPosition uint64
	Rules        string

	author       *account
	submitted    uint64
	approvedScan string
	// coauthors have submitted the same files, or an unapproved version that
	// these were made from, in person or through a token of theirs.
	coauthors []*account
	// refused holds from a rejection or revocation until the next approval, and revoked
	// from a revocation, whatever standing a resubmission gives it meanwhile.
	refused, revoked bool
	// leftToRule says that nobody has been told of it, since a followed source's rule was to approve it.
	leftToRule bool
	// isStub says that it was folded without its text.
	isStub bool
	// updated is the earlier version whose place this one took, unless it did so
	// by a rollback.
	updated *Version
	// observed is never nil, and may be shared.
	observed *observed
	// opinion is nil until the model has answered or failed.
	opinion *opinion
	// trace is the draft's traceparent, until the version has first fired.
	trace string
	// countedIn is the backlog that counts this archive until an owner decides.
	countedIn *backlog
}

// Skill returns the named skill, or nil.
func (s *State) Skill(name string) *Skill { return s.skills[name] }

// Version returns the version with this full digest, or nil. So does a nil sk.
func (sk *Skill) Version(digest string) *Version {
	if sk == nil {
		return nil
	}
	if sk.byDigest != nil {
		return sk.byDigest[digest]
	}
	for _, v := range slices.Backward(sk.Versions) {
		if v.Digest == digest {
			return v
		}
	}
	return nil
}

// maxUnindexedVersions is the most that a skill has without an index of them.
const maxUnindexedVersions = 16

func (sk *Skill) add(v *Version) {
	sk.Versions = append(sk.Versions, v)
	if len(sk.Versions) <= maxUnindexedVersions {
		return
	}
	if sk.byDigest == nil {
		sk.byDigest = map[string]*Version{}
	}
	for _, v := range sk.Versions[len(sk.byDigest):] {
		sk.byDigest[v.Digest] = v
	}
}

// VersionOf returns the version that an event is about, or nil.
func (sk *Skill) VersionOf(data events.Data) *Version { return sk.Version(events.DigestOf(data)) }

// DraftTrace returns the traceparent of the draft that an event carries on: a
// decision on it, or its first trigger. Later triggers start traces of their
// own, or a draft's would never end.
func (s *State) DraftTrace(name string, data events.Data) string {
	switch data.(type) {
	case *events.SkillApproved, *events.SkillRejected, *events.TriggerFired:
		if v := s.skills[name].VersionOf(data); v != nil {
			return v.trace
		}
	}
	return ""
}

// setStanding changes a version's standing and keeps in step what follows from it.
func (v *Version) setStanding(standing api.Standing) {
	if v.Standing == api.Pending {
		v.author.backlog.drafts--
	}
	v.Standing = standing
	if standing == api.Pending {
		v.author.backlog.drafts++
	}
	switch standing {
	case api.TurnedDown, api.Revoked:
		v.refused, v.revoked = true, v.revoked || standing == api.Revoked
	case api.Active:
		v.refused, v.revoked = false, false
	}
	v.Rollback = v.refused || standing == api.Replaced || standing == api.Superseded || standing == api.Withdrawn
}

// levelOr reads a level from the log, where only damage makes a wrong one.
func levelOr(text string, safest skill.Level) skill.Level {
	level, err := skill.ParseLevel(text)
	if err != nil {
		return safest
	}
	return level
}
