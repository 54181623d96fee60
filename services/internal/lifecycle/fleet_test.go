package lifecycle_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/review"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

// fleetLog has highAgent's shared skills notes and data/report, and machines' reports.
type fleetLog struct {
	*memoryLog
	t       testing.TB
	reports []*lifecycle.Report
}

func newFleetLog(t testing.TB) *fleetLog {
	l := &fleetLog{memoryLog: newMemoryLog(), t: t}
	for _, name := range []string{"notes", "data/report"} {
		l.approve(name, "first")
		l.add(name, &events.SkillShared{})
	}
	return l
}

func (l *fleetLog) approve(name, content string) {
	digest := draftOf(name, content, skill.Public).Digest
	l.add(name, &events.SkillCreated{Digest: digest, Author: "high", Agent: "high", Manifest: events.Manifest{Ceiling: "PUBLIC"}})
	l.add(name, &events.SkillApproved{Decision: events.Decision{ID: content, Digest: digest}})
}

func (l *fleetLog) active(names ...string) (held []api.Held) {
	for _, name := range names {
		held = append(held, api.Held{Name: name, Digest: l.Skill(name).Active.Digest})
	}
	return held
}

func (l *fleetLog) report(by lifecycle.Principal, host string, age time.Duration, r api.Report) {
	r.Host, r.Folder = host, "/skills"
	stored, err := lifecycle.CheckReport(by, r)
	if err != nil {
		l.t.Fatal(err)
	}
	l.reports = append(l.reports, lifecycle.NewReport(stored, l.now.Add(-age)))
}

// expect pages through the fleet, one machine at a time.
func (l *fleetLog) expect(by lifecycle.Principal, q api.FleetQuery, want ...string) {
	l.t.Helper()
	var got []string
	for q.Limit = 1; ; {
		page, err := l.Fleet(by, l.reports, q, l.now)
		if err != nil {
			l.t.Fatal(err)
		}
		for _, m := range page.Machines {
			line := fmt.Sprint(m.Host, ": ", m.State, " ", m.Unconfirmed)
			for _, held := range m.Skills {
				line += fmt.Sprint(" ", held.Name, "=", held.State)
			}
			for _, name := range m.Missing {
				line += " -" + name
			}
			got = append(got, strings.Join(strings.Fields(line+strings.Repeat(" !", len(m.Ungated))), " "))
		}
		if q.After = page.Next; q.After == "" {
			break
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		l.t.Errorf("%s asks %+v (-want +got):\n%s", by.Name, q, diff)
	}
}

const month = 31 * 24 * time.Hour

func TestOnlyALaterReportWithoutTheSkillConfirmsARevocation(t *testing.T) {
	l := newFleetLog(t)
	notes := l.active("notes")
	l.report(lowAgent, "expired", month, api.Report{Skills: notes, Ungated: []api.UngatedItem{{Name: "old"}}})
	l.report(lowAgent, "earlier", time.Minute, api.Report{})
	l.report(lowAgent, "project", time.Minute, api.Report{Project: "web"})
	l.add("notes", &events.SkillRevoked{Decision: events.Decision{ID: "no", Digest: notes[0].Digest}})
	l.now = l.now.Add(time.Minute)
	l.report(lowAgent, "confirmed", 0, api.Report{})
	l.report(lowAgent, "copy", 0, api.Report{Ungated: []api.UngatedItem{{Kind: "skill", Name: "notes"}}})
	l.report(lowAgent, "failed", 0, api.Report{Skills: notes, Problem: "read-only"})
	q := api.FleetQuery{Skill: "notes", Only: api.FleetUnconfirmed}
	l.expect(theOwner, q, "copy: current ungated_copy !", "earlier: current no_report", "expired: expired holds notes=revoked", "failed: failing holds notes=revoked")

	l.approve("notes", "mended")
	mended := []string{
		"copy: behind ungated_copy -notes !", "earlier: behind no_report -notes",
		"expired: expired holds notes=revoked", "failed: failing holds notes=revoked",
	}
	l.expect(theOwner, q, mended...)
	// The revoked files come back as a draft, as when a source reverts to them.
	l.add("notes", &events.SkillCreated{Digest: notes[0].Digest, Author: "high"})
	l.expect(theOwner, q, mended...)
	l.add("notes", &events.SkillApproved{Decision: events.Decision{ID: "back", Digest: notes[0].Digest}, Rollback: true})
	l.expect(theOwner, q)
}

func TestTakingASkillFromAnAgentConfirmsNoRevocation(t *testing.T) {
	added := []events.Data{&events.SkillUnshared{}, &events.SkillPublished{}, &events.SkillAdded{Agent: "low"}}
	for _, c := range []struct {
		give []events.Data
		take events.Data
	}{
		{[]events.Data{&events.SkillShared{}}, &events.SkillUnshared{}},
		{added, &events.SkillUnpublished{}},
		{added, &events.SkillRemoved{Agent: "low"}},
		{[]events.Data{&events.SkillAssigned{Agent: "low"}}, &events.SkillAssigned{Agent: "high"}},
	} {
		t.Run(c.take.Name(), func(t *testing.T) {
			l := newFleetLog(t)
			l.approve("plan", "first")
			for _, data := range c.give {
				l.add("plan", data)
			}
			revoked := &events.SkillRevoked{Decision: events.Decision{ID: "no", Digest: l.Skill("plan").Active.Digest}}
			l.reports = append(l.reports, lifecycle.NewReport(lifecycle.Unreported(lowAgent), l.now))
			others := api.Report{Skills: l.active("notes", "data/report")}
			l.report(lowAgent, "before", 0, others)
			l.now = l.now.Add(time.Minute)
			l.add("plan", c.take)
			l.now = l.now.Add(time.Minute)
			l.report(lowAgent, "after", 0, others)
			l.add("plan", revoked)
			l.expect(theOwner, api.FleetQuery{Skill: "plan", Only: api.FleetUnconfirmed}, ": not_reporting no_report", "before: current no_report")
		})
	}
}

func TestAnUngatedCopyIsDoubtedOnAnyMachineAndAfterItsReportExpires(t *testing.T) {
	l := newFleetLog(t)
	l.approve("plan", "first")
	l.add("plan", &events.SkillRevoked{Decision: events.Decision{ID: "no", Digest: l.Skill("plan").Active.Digest}})
	l.now = l.now.Add(2 * month)
	l.report(lowAgent, "copy", month, api.Report{Ungated: []api.UngatedItem{{Kind: "skill", Name: "plan"}}})
	l.report(lowAgent, "crowded", month, api.Report{Ungated: []api.UngatedItem{{Kind: "skill", Name: "a"}}, UngatedCount: 2})
	l.report(lowAgent, "other", month, api.Report{Ungated: []api.UngatedItem{{Kind: "skill", Name: "a"}, {Kind: "command"}}, UngatedCount: 3})
	for i, report := range l.reports {
		remains, kept := report.Remnant()
		if !kept {
			t.Fatal("the report is dropped")
		}
		l.reports[i] = lifecycle.NewReport(remains, report.Seen)
	}
	l.expect(theOwner, api.FleetQuery{Skill: "plan"}, "copy: expired ungated_copy", "crowded: expired ungated_copy")
}

func TestNoRevocationIsSettledSoonAfterARestore(t *testing.T) {
	l := newFleetLog(t)
	l.add(events.Server, &events.LogRestored{})
	l.add("notes", &events.SkillRevoked{Decision: events.Decision{ID: "no", Digest: l.Skill("notes").Active.Digest}})
	l.now = l.now.Add(time.Minute)
	l.report(lowAgent, "one of two", 0, api.Report{})
	l.report(highAgent, "its only one", 0, api.Report{})
	for wait, want := range map[time.Duration]bool{0: false, month: true} {
		fleet := testenv.Must(l.Fleet(theOwner, l.reports, api.FleetQuery{Skill: "notes"}, l.now.Add(wait)))(t)
		if words, settled := review.Confirmation(fleet); settled != want {
			t.Errorf("after %v, settled is %v: %s", wait, settled, words)
		}
	}
}

func TestEachRoleSeesItsPartOfTheFleet(t *testing.T) {
	l := newFleetLog(t)
	ungated := []api.UngatedItem{{Kind: "command", Name: "ship"}}
	l.report(highAgent, "old", time.Hour, api.Report{Skills: l.active("notes")})
	l.approve("notes", "second")
	l.report(lowAgent, "new", 0, api.Report{Skills: l.active("notes", "data/report"), Ungated: ungated})
	person := func(name string, role api.Role, scopes ...string) lifecycle.Principal {
		l.add(events.Server, &events.TeamTokenCreated{TokenCreated: events.TokenCreated{Token: name, Role: string(role), Ceiling: "PUBLIC"}, Scopes: scopes})
		p, _ := l.Named(name)
		return p
	}
	old, recent := "old: silent notes=outdated -data/report", "new: current data/report=current notes=current !"
	l.expect(theOwner, api.FleetQuery{}, old, recent)
	l.expect(theOwner, api.FleetQuery{Only: api.FleetBehind}, old)
	l.expect(theOwner, api.FleetQuery{Only: api.FleetSilent}, old)
	l.expect(theOwner, api.FleetQuery{Only: api.FleetUngated}, recent)
	l.expect(person("eve", api.Auditor), api.FleetQuery{Search: "LOW"}, recent)
	l.expect(person("rae", api.Reviewer, "data"), api.FleetQuery{}, "new: current data/report=current")
	member := person("mo", api.Member)
	l.report(member, "own", 0, api.Report{})
	l.expect(member, api.FleetQuery{}, "own: current")

	_, byAgent := l.Fleet(highAgent, l.reports, api.FleetQuery{}, l.now)
	_, byMember := l.ForgetMachine(member, l.reports, l.reports[0].ID, l.now)
	_, byLowOwner := l.ForgetMachine(l.issue("junior", api.Owner, skill.Public, ""), l.reports, l.reports[0].ID, l.now)
	for _, err := range []error{byAgent, byMember, byLowOwner} {
		if api.CodeOf(err) != api.Forbidden {
			t.Errorf("got %v, want a refusal", err)
		}
	}
}

func TestASkillIsUnusedOnlyWhereEveryLoadWouldBeKnown(t *testing.T) {
	l := newFleetLog(t)
	for _, name := range []string{"idle", "long-ago", "nowhere", "scheduled", "uncounted"} {
		l.approve(name, "first")
	}
	digest := l.Skill("scheduled").Active.Digest
	l.add("scheduled", &events.TriggerFired{Digest: digest, Agent: "high", ScheduledFor: l.now})
	l.add("scheduled", &events.RunStarted{Run: l.records[len(l.records)-1].ID, Digest: digest, Agent: "high"})
	l.report(highAgent, "claude", 0, api.Report{
		Skills: l.active("notes", "data/report", "idle", "long-ago", "scheduled", "uncounted"), CountsLoads: true,
		Loads: []api.Loads{{Name: "notes", Count: 2, Last: l.now}, {Name: "long-ago", Count: 9, Last: l.now.Add(-month)}},
	})
	l.report(highAgent, "codex", 0, api.Report{Skills: l.active("uncounted")})
	l.reports = append(l.reports, lifecycle.NewReport(lifecycle.Unreported(lowAgent), l.now))
	use, err := l.FleetUse(theOwner, l.reports, l.now)
	var got []string
	for _, s := range use.Skills {
		got = append(got, fmt.Sprint(s.Name, " ", s.Verdict))
	}
	want := []string{"idle unused", "long-ago unused", "data/report unknown", "nowhere unknown", "uncounted unknown", "notes used", "scheduled used"}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}

func TestAReportPastItsLimitsIsRefused(t *testing.T) {
	digest := "sha256:" + strings.Repeat("a", 64)
	for _, c := range []struct {
		report api.Report
		want   api.Code
	}{
		{api.Report{Skills: make([]api.Held, api.MaxReportedSkills+1)}, api.OverLimit},
		{api.Report{Ungated: make([]api.UngatedItem, api.MaxReportedUngated+1)}, api.OverLimit},
		{api.Report{Ungated: []api.UngatedItem{{Name: strings.Repeat("n", api.MaxReportedName+1)}}}, api.OverLimit},
		{api.Report{Problem: strings.Repeat("p", api.MaxReportedText+1)}, api.OverLimit},
		{api.Report{Skills: []api.Held{{Name: "\x1b[2Jnotes", Digest: digest}}}, api.Invalid},
		{api.Report{Skills: []api.Held{{Name: "notes", Digest: strings.Replace(digest, "aaaaa", "aa<ba", 1)}}}, api.Invalid},
		{api.Report{Skills: []api.Held{{Name: "data/notes", Digest: digest}}}, ""},
	} {
		c.report.Host, c.report.Folder = "desk", "/skills"
		if _, err := lifecycle.CheckReport(lowAgent, c.report); api.CodeOf(err) != c.want {
			t.Errorf("%.100v gave %v, want %q", c.report, err, c.want)
		}
	}
}

// The count of machines that are behind takes a shortcut, which each one's own list does not.
func TestAMachineIsBehindJustWhenItsListSaysSo(t *testing.T) {
	l := newFleetLog(t)
	for name, then := range map[string][]events.Data{
		"own":        {&events.SkillAssigned{Agent: "low"}},
		"data/added": {&events.SkillPublished{}, &events.SkillAdded{Agent: "low"}},
		"both":       {&events.SkillPublished{}, &events.SkillAdded{Agent: "low"}, &events.SkillShared{}},
		"others":     nil,
	} {
		l.approve(name, "first")
		for _, data := range then {
			l.add(name, data)
		}
	}
	all := l.active("both", "data/added", "data/report", "notes", "others", "own")
	all = append(all, api.Held{Name: "data/report", Digest: draftOf("", "", 0).Digest})
	for subset := range 1 << len(all) {
		for _, by := range []lifecycle.Principal{lowAgent, highAgent, theOwner} {
			var report api.Report
			for i, held := range all {
				if subset&(1<<i) != 0 {
					report.Skills = append(report.Skills, held)
				}
			}
			l.report(by, fmt.Sprint(subset), 0, report)
		}
	}
	l.add(events.Server, &events.TeamTokenCreated{
		TokenCreated: events.TokenCreated{Token: "rae", Role: "reviewer", Ceiling: "PUBLIC"}, Scopes: []string{"data"},
	})
	for viewer, wantCurrent := range map[string]int{"owner": 3, "rae": 3 * 16} {
		fleet := testenv.Must(l.Fleet(testenv.Must(l.Named(viewer))(t), l.reports, api.FleetQuery{Limit: api.MaxPage}, l.now))(t)
		for _, m := range fleet.Machines {
			isStale := func(h api.Holding) bool { return h.State != api.HoldingCurrent }
			if want := len(m.Missing) > 0 || slices.ContainsFunc(m.Skills, isStale); m.Behind != want {
				t.Fatalf("%s is shown %+v", viewer, m)
			}
		}
		if current := fleet.Counts.All - fleet.Counts.Behind; current != wantCurrent {
			t.Errorf("%s counts %d machines as current, want %d", viewer, current, wantCurrent)
		}
	}
}
