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

// Show describes one version of a skill. The findings are too many to keep in
// memory, so it returns the positions of the events that hold them, if by may
// read those.
func (s *State) Show(by Principal, name, digest string, now time.Time) (detail api.Detail, findings []uint64, err error) {
	sk, v, err := s.find(by, name, digest)
	if err != nil {
		return api.Detail{}, nil, err
	}
	grant := append([]events.Permission{}, sk.GrantFor(v)...)
	detail = api.Detail{
		Summary: s.summary(by, sk, sk.current(by)), Version: sk.seenBy(by, v),
		Findings: []events.Finding{}, Grant: grant, NextRuns: s.nextRuns(grant, now),
	}
	if by.Role.IsPerson() {
		detail.Revision = s.revision(name)
	}
	if by.oversees(name) {
		detail.Excluded = s.Excluded(sk, v)
	}
	detail.Approvers = s.Approvers(v)
	if s.Authorize(by, Approve, Target{}) == nil {
		if err := s.checkApprover(by, sk, v); err != nil {
			detail.Forbidden = err.Error()
		}
		detail.Approvable = detail.Forbidden == "" && sk.approvable(v)
	}
	if base := sk.baseline(v); base != nil && sk.canReadFiles(by, base) && sk.canReadFiles(by, v) {
		detail.Baseline, detail.News = base.Digest, sk.News(v)
	}
	if undone := sk.undoes(v); undone != nil && sk.canSee(by, undone) {
		detail.Undoes = undone.Digest
	}
	detail.Versions, detail.History = sk.past(by)
	if calendar, ok := s.Calendar(); ok {
		for _, p := range grant {
			if IsSilenced(calendar, p, now) {
				detail.Silenced = append(detail.Silenced, p)
			}
		}
	}
	if v.Scan != "" && sk.canReadFiles(by, v) {
		findings = append(findings, v.ScanPosition)
		if v.opinion != nil {
			findings = append(findings, v.opinion.position)
		}
	}
	return detail, findings, nil
}

// past returns the versions that by may know of, and the history without the others.
func (sk *Skill) past(by Principal) ([]api.Version, []api.Entry) {
	versions, hidden := make([]api.Version, 0, len(sk.Versions)), map[string]bool{}
	for _, v := range sk.Versions {
		if sk.canSee(by, v) {
			versions = append(versions, sk.seenBy(by, v))
		} else {
			hidden[v.Digest] = true
		}
	}
	return versions, sk.historyWithout(hidden)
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
	for calendar, ok := s.Calendar(); ok && len(crons) > 0 && len(times) < nextRunsShown; {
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
