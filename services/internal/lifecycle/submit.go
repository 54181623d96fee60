package lifecycle

import (
	"cmp"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/schedule"
	"github.com/skillbus/skillbus/pkg/skill"
)

// Draft is a valid skill folder that someone wants approved.
type Draft struct {
	api.SubmitOptions
	Manifest skill.Manifest
	Digest   string
	Files    int
	Archive  events.Archive
}

// Submit makes d the newest version of the skill that DraftName has named.
func (s *State) Submit(by Principal, name string, d Draft) (events.Data, error) {
	sk := s.skills[name]
	if err := s.Authorize(by, Submit, Target{}); err != nil {
		return nil, err
	}
	by = s.draftingGroup(by, sk, d)
	if err := checkCeiling(name, d, by.Name, by.Ceiling); err != nil {
		return nil, err
	}
	// A source's scope takes no drafts by hand. A watcher may find one of its versions in a folder.
	if isFoundAgain := d.Watcher && sk.Version(d.Digest) != nil; s.SourceOf(name) != nil && !isFoundAgain {
		return nil, api.RefuseEdit(name)
	}
	if sk != nil && !sk.takesDraftsFrom(by) {
		return nil, api.Refuse(api.Conflict, "the name %s is held by %s; choose another name, or ask an owner to share or assign that skill",
			name, sk.Agent)
	}
	if sk.isRepeat(by, d) {
		return nil, nil
	}
	agent, badAgent := s.agentForDraft(by, sk, d)
	if err := cmp.Or(badAgent, s.permits(by, Submit, Target{Skill: name}), sk.checkDisplacing(by, d)); err != nil {
		return nil, err
	}
	created, err := s.newDraft(s.accounts.byName[by.Name], agent, sk, d)
	if err != nil {
		return nil, err
	}
	created.Base, created.Project = sk.baseOf(by, d), d.Project && sk == nil
	return created, nil
}

// isRepeat reports whether d changes nothing: it is the newest version, or any known one
// that a watcher has found. An agent that only added the skill is not told that a draft
// which it cannot see has the same files.
func (sk *Skill) isRepeat(by Principal, d Draft) bool {
	known := sk.Version(d.Digest)
	if known == nil || sk.wasAddedBy(by) && !sk.canSee(by, known) {
		return false
	}
	return d.Watcher || known == sk.Newest && known.Standing != api.Withdrawn && !known.isErased()
}

// draftingGroup is by as it stands now, with the rights of one group: the first that lets d
// into sk. What one group may see must not add to what another may change.
func (s *State) draftingGroup(by Principal, sk *Skill, d Draft) Principal {
	by, _ = s.Principal(by.Credential) // The caller has authorized it.
	if sk == nil || len(by.otherGroups) == 0 {
		return by.primary()
	}
	group, _ := by.firstGroup(func(p Principal) bool {
		return sk.takesDraftsFrom(p) && s.permits(p, Submit, Target{Skill: sk.Name}) == nil && sk.checkDisplacing(p, d) == nil
	})
	return group
}

func checkCeiling(name string, d Draft, author string, ceiling skill.Level) error {
	if d.Manifest.Ceiling > ceiling {
		return api.Refuse(api.Forbidden,
			"%s has classification_ceiling %s, above the ceiling %s of %s; lower it, or ask an owner for a higher ceiling",
			name, d.Manifest.Ceiling, ceiling, author)
	}
	return nil
}

// newDraft applies the rules that hold for every draft, a principal's or a source's.
func (s *State) newDraft(author *account, agent string, sk *Skill, d Draft) (*events.SkillCreated, error) {
	if err := cmp.Or(s.checkNotErased(d), s.checkTriggers(d.Manifest), author.checkBacklog(sk, d)); err != nil {
		return nil, err
	}
	if known := sk.Version(d.Digest); known != nil {
		d.Archive = known.Archive
	}
	return &events.SkillCreated{
		Digest: d.Digest, Author: author.name, Agent: agent,
		Manifest: recordedManifest(d.Manifest), Archive: d.Archive, Files: d.Files,
	}, nil
}

// checkDisplacing keeps a waiting draft from being replaced by one that was
// written without sight of it. One who reviews the skill and submits by hand may do
// that, and so may a skill's own agent to a draft that such a person made for it.
func (sk *Skill) checkDisplacing(by Principal, d Draft) error {
	if sk == nil || sk.Newest.Standing != api.Pending {
		return nil
	}
	waiting := sk.Newest
	ownDraft := waiting.author.actsFor(by) || waiting.author.role.Decides() && sk.holder.is(by)
	otherCopy := d.Watcher && d.Base != "" && d.Replaces != waiting.Digest
	if otherCopy || !by.oversees(sk.Name) && !ownDraft {
		return api.RefuseField(api.Conflict, "pending", "another draft of %s, by %s, waits for an owner; submit this one once that is decided",
			sk.Name, waiting.Author)
	}
	return nil
}

// baseOf returns the digest of the version that a draft began from. A working
// copy whose last draft was approved uses that as its base.
func (sk *Skill) baseOf(by Principal, d Draft) string {
	base := sk.Version(d.Base)
	if sk != nil && sk.Active != nil && (base == nil || d.Replaces == sk.Active.Digest) {
		base = sk.Active
	}
	if base == nil || !sk.canSee(by, base) {
		return ""
	}
	return base.Digest
}

func (sk *Skill) takesDraftsFrom(by Principal) bool {
	return sk.holder.is(by) || sk.newestFor(by) != nil
}

// agentForDraft names the agent that the skill belongs to, or that a new one will.
func (s *State) agentForDraft(by Principal, sk *Skill, d Draft) (string, error) {
	switch {
	case sk != nil:
		return sk.Agent, nil
	case d.Agent == "" || d.Agent == by.Name:
		return by.Name, nil
	}
	agent := s.accounts.byName[d.Agent]
	if agent == nil || !agent.actsFor(by) {
		if err := s.Authorize(by, SubmitForAgent, Target{}); err != nil {
			return "", err
		}
	}
	return d.Agent, s.checkAgent(d.Agent, agent, d.Manifest.Ceiling)
}

func (s *State) checkTriggers(m skill.Manifest) error {
	for _, trigger := range m.Triggers {
		if err := s.checkTrigger(m.Name, events.Trigger(trigger)); err != nil {
			return err
		}
	}
	return nil
}

func (s *State) checkTrigger(name string, trigger events.Trigger) error {
	cron, err := schedule.ParseIn(trigger.Cron, trigger.Timezone)
	if err != nil {
		return api.Refuse(api.Invalid, "%s: %v", name, err)
	}
	least := time.Duration(s.settings.schedule.MinIntervalSeconds) * time.Second
	if gap := cron.MinInterval(); gap < least {
		return api.Refuse(api.Invalid, "%s: cron %q fires %v apart, and this server's scheduler.min_interval is %v; use a slower trigger",
			name, trigger.Cron, gap, least)
	}
	return nil
}

func recordedManifest(m skill.Manifest) events.Manifest {
	triggers := make([]events.Trigger, len(m.Triggers))
	for i, trigger := range m.Triggers {
		triggers[i] = events.Trigger(trigger)
	}
	return events.Manifest{
		Description: m.Description, Ceiling: m.Ceiling.String(),
		Tools: append([]string{}, m.Tools...), Domains: append([]string{}, m.Domains...), Triggers: triggers,
		Version: m.Version, Category: m.Category, Tags: m.Tags,
	}
}

func (s *State) created(sk *Skill, e events.Event, created *events.SkillCreated) {
	author := s.authorOf(e, created)
	var replaced *Version
	if sk.Newest != nil && sk.Newest.Standing == api.Pending {
		replaced = sk.Newest
		replaced.setStanding(api.Replaced)
	} else {
		sk.behindSince = e.Time
	}
	sk.endVotes(func(cast *vote) bool { return cast.Verb == api.Approve })
	v := sk.Version(created.Digest)
	if v == nil {
		v = &Version{
			Version: api.Version{Number: len(sk.Versions) + 1, Digest: created.Digest, Manifest: created.Manifest, Files: created.Files},
			Level:   levelOr(created.Manifest.Ceiling, skill.Restricted), Archive: created.Archive,
			isStub: e.Erased, countedIn: &author.backlog,
		}
		author.backlog.bytes += v.Archive.Size
		sk.add(v)
	}
	// Going back to the active version only withdraws the pending draft.
	if v != sk.Active {
		former := v.author
		v.author, v.Author, v.Created, v.trace = author, created.Author, e.Time, e.TraceParent
		v.Base, v.Origin = created.Base, created.Origin
		v.Scan, v.Warnings, v.observed = "", nil, nothingObserved
		v.addCoauthor(former)
		// An agent's name can pass to another person.
		v.addCoauthor(author.agentOf)
		v.addCoauthor(author.countsAs())
		v.inheritAuthors(replaced)
		v.inheritAuthors(sk.Version(created.Base))
		v.setStanding(api.Pending)
	}
	sk.Newest, v.submitted, sk.deletion = v, e.Position, nil
	if author.role == api.Owner && !v.refused {
		sk.decidedLast = false
	}
	sk.addHistory(e, v.Digest, EventSummary{By: created.Author})
	s.draftChanged(sk)
}

// The limits on what one principal may have waiting for an owner.
const (
	MaxPendingDrafts  = 10_000
	MaxUndecidedBytes = 1 << 30
)

// backlog is what one principal has waiting. A replaced draft's archive counts
// until an owner decides on its skill, or redrafting would fill the disk.
type backlog struct {
	drafts int
	bytes  int64
}

func (a *account) checkBacklog(sk *Skill, d Draft) error {
	waiting := a.backlog
	replacesOwn := sk != nil && sk.Newest.Standing == api.Pending && sk.Newest.author == a
	if waiting.drafts >= MaxPendingDrafts && !replacesOwn {
		return api.Refuse(api.OverLimit, "%s has %d drafts pending, which is the limit; an owner must decide some first", a.name, waiting.drafts)
	}
	if sk.Version(d.Digest) == nil && waiting.bytes+d.Archive.Size > MaxUndecidedBytes {
		return api.Refuse(api.OverLimit,
			"%s would have over 1 GiB of unapproved drafts, which is the limit; an owner must decide some first", a.name)
	}
	return nil
}

// leaveBacklog stops counting v's archive against its author.
func (v *Version) leaveBacklog() {
	if v.countedIn != nil {
		v.countedIn.bytes -= v.Archive.Size
		v.countedIn = nil
	}
}
