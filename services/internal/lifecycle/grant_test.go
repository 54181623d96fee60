package lifecycle_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
)

// grantStory drives one skill, "notes", and fails the test at any refusal.
type grantStory struct {
	*memoryLog
	t *testing.T
}

func (g grantStory) append(data events.Data, err error) events.Data {
	g.t.Helper()
	if _, err := g.on("notes")(data, err); err != nil {
		g.t.Fatal(err)
	}
	return data
}

func (g grantStory) draft(content string, hosts ...string) *lifecycle.Version {
	d := draftOf("notes", content, skill.Internal)
	d.Manifest.Domains = hosts
	return g.propose(d)
}

func (g grantStory) propose(d lifecycle.Draft) *lifecycle.Version {
	g.append(g.submit(highAgent, d))
	g.add("notes", new(scanOf(d.Digest, "rules")))
	return g.Skill("notes").Newest
}

// decision takes edits such as "+host a.example" and "-unconfined".
func (g grantStory) decision(v *lifecycle.Version, verb api.Verb, edits ...string) api.Decision {
	d := v.Decide(verb)
	d.Revision, d.Reason = g.Head("notes").Revision, "Because."
	for _, edit := range edits {
		kind, value, _ := strings.Cut(edit[1:], " ")
		p := events.Permission{Kind: events.PermissionKind(kind), Value: value}
		if edit[0] == '+' {
			d.Add = append(d.Add, p)
		} else {
			d.Remove = append(d.Remove, p)
		}
	}
	return d
}

// decide returns the names of the events that the decision took.
func (g grantStory) decide(v *lifecycle.Version, verb api.Verb, edits ...string) (names string) {
	g.t.Helper()
	d := g.decision(v, verb, edits...)
	for data := g.append(g.Decide(theOwner, "notes", d)); data != nil; data = g.append(g.Decide(theOwner, "notes", d)) {
		names = strings.TrimSpace(names + " " + data.Name())
	}
	return names
}

func (g grantStory) wantGrant(v *lifecycle.Version, want string) {
	g.t.Helper()
	if got := fmt.Sprint(g.Skill("notes").GrantFor(v)); got != "["+want+"]" {
		g.t.Errorf("the grant is %s, want [%s]", got, want)
	}
}

func (g grantStory) startRun() string {
	g.append(g.Trigger(theOwner, "notes", fmt.Sprint(len(g.records)), g.now))
	id := g.records[len(g.records)-1].ID
	g.append(g.Claim(highAgent, "notes", id, api.Claim{Runner: "runner", Seconds: 60}, g.now))
	return id
}

func TestAnUpdateKeepsTheOwnersEdits(t *testing.T) {
	g := grantStory{newMemoryLog(), t}
	v1 := g.draft("1", "a.example", "b.example")
	g.decide(v1, api.Approve, "+host c.example", "-host b.example", "+unconfined")
	tag := g.DeliveryTag(highAgent)
	g.decide(v1, api.ChangeGrant, "+secret KEY")
	if g.DeliveryTag(highAgent) == tag {
		t.Error("the delivery's ETag did not change with the grant")
	}

	v2 := g.draft("2", "c.example")
	g.decide(v2, api.Approve)
	g.wantGrant(v2, "host c.example unconfined secret KEY")

	// The removal outlasts a version that did not declare the host, and a respelling.
	v3 := g.draft("3", "https://B.example/", "d.example")
	g.decide(v3, api.Approve, "-unconfined")
	g.wantGrant(v3, "host d.example host c.example secret KEY")

	g.decide(v3, api.Revoke)
	g.wantGrant(g.draft("4", "a.example", "b.example"), "host a.example")
}

func TestOnlyAnEditedGrantTakesANewKindOfEvent(t *testing.T) {
	g := grantStory{newMemoryLog(), t}
	v1 := g.draft("1", "a.example")
	for _, step := range [][2]string{
		{g.decide(v1, api.Approve, "+unconfined"), "SkillApproved"},
		{g.decide(v1, api.Approve), ""},
		{g.decide(v1, api.ChangeGrant, "+host a.example"), ""},
		{g.decide(v1, api.ChangeGrant, "+secret KEY"), "GrantChanged"},
		{g.decide(g.draft("2", "a.example"), api.Approve), "GrantPrepared SkillApproved"},
	} {
		if step[0] != step[1] {
			t.Errorf("got %q, want %q", step[0], step[1])
		}
	}
}

func TestAPreparedGrantNeedsItsOwnApproval(t *testing.T) {
	g := grantStory{newMemoryLog(), t}
	v := g.draft("1")
	abandoned := g.decision(v, api.Approve, "+secret KEY")
	g.append(g.Decide(theOwner, "notes", abandoned))
	g.append(g.Share(theOwner, "notes", true))
	if _, err := g.Decide(theOwner, "notes", abandoned); api.CodeOf(err) != api.Conflict {
		t.Errorf("an approval went on after the skill changed: %v", err)
	}
	g.decide(v, api.Approve)
	g.wantGrant(v, "")
}

func TestFirstReleaseApprovalsMeanWhatTheyDeclared(t *testing.T) {
	g := grantStory{newMemoryLog(), t}
	for i, unconfined := range []bool{true, false} {
		v := g.draft(fmt.Sprint(i), "a.example")
		g.add("notes", &events.SkillApproved{Decision: events.Decision{ID: v.Digest, Digest: v.Digest}, Scan: v.Scan, Unconfined: unconfined})
		g.wantGrant(v, map[bool]string{true: "host a.example unconfined", false: "host a.example"}[unconfined])
	}
}

func TestChangingAGrantNeedsAnOwnerWithTheCeiling(t *testing.T) {
	g := grantStory{newMemoryLog(), t}
	v := g.draft("1")
	if _, err := g.Decide(theOwner, "notes", g.decision(v, api.ChangeGrant, "+secret KEY")); api.CodeOf(err) != api.Conflict {
		t.Errorf("a draft's grant was changed: %v", err)
	}
	g.decide(v, api.Approve)
	for _, by := range []lifecycle.Principal{highAgent, g.issue("junior", api.Owner, skill.Public, "owner")} {
		if _, err := g.Decide(by, "notes", g.decision(v, api.ChangeGrant, "+secret KEY")); api.CodeOf(err) != api.Forbidden {
			t.Errorf("%s: got %v", by.Name, err)
		}
	}
}

func TestARunKeepsItsGrantOrStops(t *testing.T) {
	g := grantStory{newMemoryLog(), t}
	v1 := g.draft("1", "a.example", "b.example")
	g.decide(v1, api.Approve, "+cron @daily")
	run := g.startRun()

	g.decide(v1, api.ChangeGrant, "+host c.example", "-cron @daily")
	v2 := g.draft("2", "a.example")
	g.decide(v2, api.Approve)
	g.decide(v2, api.ChangeGrant, "-host c.example")
	if grant, err := g.RunGrant(highAgent, "notes", run); err != nil || fmt.Sprint(grant.Domains) != "[a.example b.example]" {
		t.Errorf("the run has %v, %v", grant.Domains, err)
	}

	g.decide(v2, api.ChangeGrant, "-host a.example")
	_, err := g.RunGrant(highAgent, "notes", run)
	if described, _ := g.Run(theOwner, "notes", run); described.Status != api.RunStopping || api.CodeOf(err) != api.Conflict {
		t.Errorf("after losing a host the run is %s, and its grant: %v", described.Status, err)
	}
}

func TestAGrantedCronFiresFromThenOnUntilItIsRemoved(t *testing.T) {
	g := grantStory{newMemoryLog(), t}
	v := g.draft("1")
	g.decide(v, api.Approve)
	g.now = g.now.Add(90 * time.Minute)
	g.decide(v, api.ChangeGrant, "+cron @hourly")
	if g.append(g.Fire("notes", g.now)) != nil {
		t.Error("it fired for a time before the grant")
	}
	g.now = g.now.Add(30 * time.Minute)
	if g.append(g.Fire("notes", g.now)) == nil {
		t.Fatal("it did not fire")
	}
	g.decide(v, api.ChangeGrant, "-cron @hourly")
	_, offered := g.Offer(highAgent, "notes", g.now)
	if _, due := g.NextWake("notes", g.now); offered || due {
		t.Errorf("without its trigger: offered %v, due %v", offered, due)
	}
}

func TestADeclaredZoneIsPutInForceByTheGrant(t *testing.T) {
	g := grantStory{newMemoryLog(), t}
	d := draftOf("notes", "1", skill.Public, "0 9 * * *")
	d.Manifest.Triggers[0].Timezone = "Eastern"
	if _, err := g.submit(highAgent, d); api.CodeOf(err) != api.Invalid {
		t.Errorf("an unknown zone: %v", err)
	}
	d.Manifest.Triggers[0].Timezone = "America/New_York"
	if got := g.decide(g.propose(d), api.Approve); got != "GrantPrepared SkillApproved" {
		t.Errorf("a reader that knows no zones would not stop at %q", got)
	}
	if next, _ := g.NextWake("notes", g.now); next.Sub(g.now) != 2*time.Hour {
		t.Errorf("due at %s", next)
	}
	detail, _, _ := g.Show(theOwner, "notes", "", g.now)
	if note := detail.History[len(detail.History)-1].Note; note != "" {
		t.Errorf("the history takes the declared zone for an owner's edit: %s", note)
	}
}

func TestTheQueueNeitherWidensNorDropsAGrant(t *testing.T) {
	g := grantStory{newMemoryLog(), t}
	fromQueue := func(v *lifecycle.Version) (api.Decision, error) {
		return g.bulkApproval("notes", v.Version, true)
	}
	g.decide(g.draft("1", "a.example"), api.Approve, "+secret KEY")
	v2 := g.draft("2")
	if _, err := fromQueue(v2); api.CodeOf(err) != api.Conflict {
		t.Errorf("an update that drops a host: %v", err)
	}
	g.decide(v2, api.Approve)
	if d, err := fromQueue(g.draft("3")); err != nil || d.Unconfined {
		t.Errorf("an update of a confined skill: unconfined %v, %v", d.Unconfined, err)
	}
}
