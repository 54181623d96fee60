package lifecycle

import (
	"slices"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/policy"
	"github.com/skillbus/skillbus/pkg/schedule"
)

const nextRunsShown = 3

// Show describes one version of a skill, but for its History and its findings. Those
// are too many to keep in memory, so it returns the positions of the events that hold
// them, if by may read those.
func (s *State) Show(by Principal, name, digest string, now time.Time) (detail api.Detail, findings []uint64, err error) {
	sk, v, err := s.find(by, name, digest)
	if err != nil {
		return api.Detail{}, nil, err
	}
	grant := append([]events.Permission{}, sk.GrantFor(v)...)
	detail = api.Detail{
		Summary: s.summary(by, sk, sk.current(by)), Version: sk.seenBy(by, v), Versions: sk.versionsSeenBy(by),
		Findings: []events.Finding{}, Approvers: s.Approvers(v),
		Grant: grant, NextRuns: s.nextRuns(grant, now), Silenced: s.silenced(grant, now),
	}
	if by.Role.IsPerson() {
		detail.Revision = s.revision(name)
	}
	if by.oversees(name) {
		detail.Excluded = s.Excluded(sk, v)
	}
	if s.Authorize(by, Approve, Target{}) == nil {
		if err := s.checkApprover(by, sk, v); err != nil {
			detail.Forbidden = err.Error()
		}
		detail.Approvable = detail.Forbidden == "" && sk.approvable(v)
	}
	if undone := sk.undoes(v); undone != nil && sk.canSee(by, undone) {
		detail.Undoes = undone.Digest
	}
	if !sk.canReadFiles(by, v) {
		return detail, nil, nil
	}
	detail.ArchiveSize = v.Archive.Size
	if base := sk.baseline(v); base != nil && sk.canReadFiles(by, base) {
		detail.Baseline, detail.News = base.Digest, sk.News(v)
	}
	return detail, v.findingPositions(), nil
}

func (v *Version) findingPositions() []uint64 {
	switch {
	case v.Scan == "":
		return nil
	case v.opinion == nil:
		return []uint64{v.ScanPosition}
	}
	return []uint64{v.ScanPosition, v.opinion.position}
}

func (sk *Skill) versionsSeenBy(by Principal) []api.Version {
	versions := make([]api.Version, 0, len(sk.Versions))
	for _, v := range sk.Versions {
		if sk.canSee(by, v) {
			versions = append(versions, sk.seenBy(by, v))
		}
	}
	return versions
}

func (s *State) silenced(grant []events.Permission, now time.Time) (triggers []events.Permission) {
	calendar, known := s.Calendar()
	for _, p := range grant {
		if known && IsSilenced(calendar, p, now) {
			triggers = append(triggers, p)
		}
	}
	return triggers
}

// IsSilenced reports whether p is a trigger that the calendar's quiet hours always silence.
func IsSilenced(calendar schedule.Calendar, p events.Permission, now time.Time) bool {
	if p.Kind != events.GrantCron {
		return false
	}
	cron, err := schedule.ParseIn(p.Value, p.Timezone)
	if err != nil {
		return false
	}
	_, fires := calendar.Next(now, cron)
	return !fires
}

func (s *State) nextRuns(grant []events.Permission, after time.Time) []time.Time {
	var crons []*schedule.Cron
	for _, trigger := range policy.Triggers(grant) {
		if cron, err := schedule.ParseIn(trigger.Cron, trigger.Timezone); err == nil {
			crons = append(crons, cron)
		}
	}
	times := []time.Time{}
	calendar, known := s.Calendar()
	for known && len(crons) > 0 && len(times) < nextRunsShown {
		due, ok := calendar.Next(after, crons...)
		if !ok {
			break
		}
		after = due.At.In(calendar.Zone)
		times = append(times, after)
	}
	return times
}

// anyOwner sees every version, as all owners do.
var anyOwner = Principal{Role: api.Owner}

// current returns the version that stands for the skill among those that by
// may know of: the waiting draft, or else the active version, or else the one
// last decided on. It is nil if by may know of none.
func (sk *Skill) current(by Principal) *Version {
	if sk.Newest.Standing == api.Pending && sk.canSee(by, sk.Newest) {
		return sk.Newest
	}
	if sk.Active != nil && sk.canSee(by, sk.Active) {
		return sk.Active
	}
	for _, decision := range slices.Backward(sk.decisions) {
		if v := sk.Version(decision.Digest); sk.canSee(by, v) {
			return v
		}
	}
	return sk.newestFor(by)
}

// status is APPROVED for the active version alone. A replaced draft counts as
// pending for as long as another waits in its place.
func (sk *Skill) status(v *Version) api.Status {
	switch {
	case v == sk.Active:
		return api.Approved
	case v.Standing == api.Pending, v.Standing == api.Replaced && sk.Newest.Standing == api.Pending:
		return api.PendingApproval
	default:
		return api.Rejected
	}
}

// Summary describes a skill as by may see it, with the status of the version
// that has this digest, or for "" of the current one.
func (s *State) Summary(by Principal, name, digest string) (api.Summary, error) {
	sk, v, err := s.find(by, name, digest)
	if err != nil {
		return api.Summary{}, err
	}
	return s.summary(by, sk, v), nil
}

func (s *State) summary(by Principal, sk *Skill, v *Version) api.Summary {
	seen := sk.seenBy(by, v)
	m := seen.Manifest
	summary := api.Summary{
		Name: sk.Name, Status: sk.status(v), Digest: v.Digest, Standing: v.Standing,
		Flagged: len(v.Warnings) > 0, Scanned: v.Scan != "", Warnings: len(v.Warnings), Reason: v.Reason,
		AwaitsOpinion: v.AwaitsOpinion,
		Description:   m.Description, Ceiling: m.Ceiling, Category: m.Category, Tags: m.Tags,
		Agent: sk.Agent, Shared: sk.Shared, Project: sk.Project, Damage: sk.Damage, Updated: sk.history[len(sk.history)-1].time,
	}
	summary.FromSource, summary.Origin = s.SourceOf(sk.Name) != nil, seen.Origin
	summary.Published, summary.Public = sk.publication().Published, sk.publication().Public
	if by.oversees(sk.Name) {
		summary.Added = len(sk.adders())
	}
	if v == sk.Newest && by.oversees(sk.Name) {
		summary.Following = s.Following(sk.Name)
	}
	summary.Votes = s.votesSeenBy(by, sk)
	summary.TooFewApprovers = v.Standing == api.Pending && s.Approvers(v) == 2 && s.TooFewApprovers(sk, v, sk.GrantFor(v))
	agent, assigned := s.activeAgent(sk.holder)
	summary.Unassigned = !assigned
	if sk.Active == nil || !sk.canSee(by, sk.Active) {
		return summary
	}
	summary.ActiveDigest, summary.Unconfined = new(sk.Active.Digest), sk.Active.Unconfined
	summary.DeletedUpstream = sk.Deletion()
	summary.Withheld = by.Role.IsPerson() && assigned && sk.Active.Level > agent.Ceiling
	if newest := sk.newestFor(by); v == sk.Active && newest.Standing == api.TurnedDown {
		summary.RejectedUpdate = &api.Rejection{Digest: newest.Digest, Reason: newest.Reason}
	}
	return summary
}
