package lifecycle_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/policy"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
)

// catalogLog is a log in which highAgent's skills are published.
type catalogLog struct {
	*memoryLog
	t *testing.T
	// received is what each tag of a delivery has stood for, by agent and tag.
	received map[[2]string][]string
}

func newCatalogLog(t *testing.T) catalogLog {
	return catalogLog{newMemoryLog(), t, map[[2]string][]string{}}
}

// offer takes a draft through its approval, and publishes it.
func (l catalogLog) offer(d lifecycle.Draft) {
	l.t.Helper()
	if err := l.activate(d); err != nil {
		l.t.Fatal(err)
	}
	l.expect("", l.publish(theOwner, d.Manifest.Name, true))
}

func (l catalogLog) publish(by lifecycle.Principal, name string, published bool) error {
	_, err := l.on(name)(l.Publish(by, name, api.Publication{Published: published}))
	return err
}

func (l catalogLog) choose(by lifecycle.Principal, name string, c api.Choice) error {
	name, err := l.ResolveChoice(by, name, c)
	if err == nil {
		_, err = l.on(name)(l.Choose(by, name, c, l.now))
	}
	return err
}

// expect wants a refusal that holds the text, or for "" none.
func (l catalogLog) expect(text string, err error) {
	l.t.Helper()
	if (err == nil) != (text == "") || err != nil && !strings.Contains(err.Error(), text) {
		l.t.Fatalf("got %v, want %q", err, text)
	}
}

func (l catalogLog) wantReceived(agent lifecycle.Principal, want ...string) {
	l.t.Helper()
	delivery, err := l.Delivery(agent, "")
	var got []string
	for _, d := range delivery.Active {
		got = append(got, d.Name)
	}
	if err != nil || !slices.Equal(got, want) {
		l.t.Fatalf("%s receives %v, %v; want %v", agent.Name, got, err, want)
	}
	tag := [2]string{agent.Name, delivery.ETag}
	if before, seen := l.received[tag]; seen && !slices.Equal(before, got) {
		l.t.Fatalf("%s went from %v to %v, and was not woken", agent.Name, before, got)
	}
	l.received[tag] = got
}

// wantListed takes each listing as "name install description".
func (l catalogLog) wantListed(by lifecycle.Principal, q api.CatalogQuery, want ...string) api.Catalog {
	l.t.Helper()
	catalog, err := l.Catalog(by, q)
	var got []string
	for _, s := range catalog.Skills {
		got = append(got, strings.TrimSpace(fmt.Sprint(s.Name, " ", s.Install, " ", s.Description)))
	}
	if err != nil || !slices.Equal(got, want) {
		l.t.Fatalf("%s finds %q, %v; want %q", by.Name, got, err, want)
	}
	return catalog
}

var (
	adding, removing = api.Choice{Added: true}, api.Choice{}
	showPublished    = api.CatalogQuery{Show: api.ShowPublished}
)

func TestTheCatalogueListsOnlyActiveVersionsWithinTheCeiling(t *testing.T) {
	l := newCatalogLog(t)
	l.offer(draftOf("notes", "Étude", skill.Public))
	l.offer(draftOf("todo", "tasks", skill.Public))
	l.offer(draftOf("payroll", "salaries", skill.Confidential))
	l.expect("", l.activate(draftOf("private", "unpublished", skill.Public)))
	pending := draftOf("notes", "unreviewed", skill.Public)
	_, _ = l.on("notes")(l.submit(highAgent, pending))

	l.wantListed(lowAgent, showPublished, "notes available Étude", "todo available tasks")
	l.wantListed(theOwner, api.CatalogQuery{Show: api.ShowAll, Agent: "low"}, "notes available Étude", "todo available tasks")
	l.wantListed(lowAgent, api.CatalogQuery{Show: api.ShowAll, Search: "NOTES éTUDE"}, "notes available Étude")
	l.wantListed(lowAgent, api.CatalogQuery{Show: api.ShowAll, Search: "unreviewed"})
	l.wantListed(lowAgent, api.CatalogQuery{}) // The first release listed only what is received.
	first := l.wantListed(highAgent, api.CatalogQuery{Show: api.ShowAll, Limit: 3}, "notes own Étude", "payroll own salaries", "private own unpublished")
	last := l.wantListed(highAgent, api.CatalogQuery{Show: api.ShowAll, After: first.NextAfter}, "todo own tasks")
	if first.Total != 4 || last.Total != 4 || last.NextAfter != "" {
		t.Errorf("the pages are %+v and %+v", first, last)
	}

	for _, name := range []string{"payroll", "private", "absent"} {
		l.expect(fmt.Sprintf("the catalogue has no skill named %q", name), l.choose(lowAgent, name, adding))
	}
	_, err := l.Open(lowAgent, "notes", "")
	l.expect("there is no skill", err)
	l.expect("", l.choose(lowAgent, "notes", adding))
	_, _, err = l.Show(lowAgent, "notes", pending.Digest, l.now)
	l.expect("has no version", err)
	_, err = l.submit(lowAgent, pending)
	l.expect("another draft of notes", err)
}

func TestAChoiceOutlastsVersionsButNotUnpublishing(t *testing.T) {
	l := newCatalogLog(t)
	l.offer(draftOf("notes", "one", skill.Public, "0 * * * *"))
	l.wantReceived(lowAgent)
	revision := l.revision("notes")
	l.expect("", l.choose(lowAgent, "notes", adding))
	l.wantReceived(lowAgent, "notes")
	if again, err := l.Choose(lowAgent, "notes", adding, l.now); again != nil || err != nil {
		t.Errorf("adding it again gave %v, %v", again, err)
	}
	if fired, _ := l.Fire("notes", l.now.Add(time.Hour)); fired.(*events.TriggerFired).Agent != highAgent.Name {
		t.Errorf("its trigger wakes %+v", fired)
	}

	grant := l.Skill("notes").Active.Decide(api.ChangeGrant)
	grant.Revision, grant.Unconfined = revision, true
	_, err := l.Decide(theOwner, "notes", grant)
	l.expect("", err) // A choice makes no decision stale.

	raised := draftOf("notes", "two", skill.Internal)
	l.expect("", l.activate(raised))
	l.wantReceived(lowAgent)
	l.wantListed(lowAgent, api.CatalogQuery{Show: api.ShowAdded}, "notes added")
	if excluded := l.Excluded(l.Skill("notes"), l.Skill("notes").Active); len(excluded) != 1 || excluded[0].Agent != "low" {
		t.Errorf("the owner is told of %+v", excluded)
	}

	revocation := l.Skill("notes").Active.Decide(api.Revoke)
	revocation.Reason = "Wrong."
	_, err = l.on("notes")(l.Decide(theOwner, "notes", revocation))
	l.expect("", err)
	l.wantListed(highAgent, showPublished)
	l.expect("", l.activate(draftOf("notes", "three", skill.Public)))
	l.wantReceived(lowAgent, "notes")

	_, _ = l.on("notes")(l.Share(theOwner, "notes", true))
	l.wantReceived(lowAgent, "notes")
	if page, _ := l.List(lowAgent, api.Query{}); len(page.Skills) != 1 {
		t.Errorf("a skill that is shared and added is listed as %+v", page.Skills)
	}
	_, _ = l.on("notes")(l.Share(theOwner, "notes", false))
	l.wantReceived(lowAgent, "notes")

	l.expect("", l.publish(theOwner, "notes", false))
	l.wantReceived(lowAgent)
	l.expect("", l.publish(theOwner, "notes", true))
	l.wantReceived(lowAgent)
}

func TestAChoiceThatCannotTakeEffectIsRefused(t *testing.T) {
	l := newCatalogLog(t)
	l.offer(draftOf("data/deploy", "data", skill.Public))
	l.offer(draftOf("web/deploy", "web", skill.Public))
	l.expect("2 skills are named deploy", l.choose(lowAgent, "deploy", adding))
	l.expect("", l.choose(lowAgent, "data/deploy", adding))
	l.expect("would clash with data/deploy, which low already has in the folder deploy; remove", l.choose(lowAgent, "web/deploy", adding))
	l.expect("", l.choose(lowAgent, "deploy", removing))
	l.expect("", l.choose(lowAgent, "web/deploy", adding))
	l.wantReceived(lowAgent, "web/deploy")

	l.expect("", l.activate(draftOf("notes", "notes", skill.Public)))
	l.expect("an owner must publish it first", l.choose(theOwner, "notes", api.Choice{Added: true, Agent: "low"}))
	_, _ = l.on("notes")(l.Share(theOwner, "notes", true))
	l.expect("publish it and unshare it", l.choose(lowAgent, "notes", removing))
	l.expect("revoke it, or assign it", l.choose(highAgent, "notes", removing))
	l.expect("name the agent", l.choose(theOwner, "notes", adding))
	l.expect("that high may choose for", l.choose(highAgent, "web/deploy", api.Choice{Agent: "low"}))
	l.expect("may not publish", l.publish(highAgent, "notes", true))

	l.expect("", l.activate(draftOf("runbook", "runbook", skill.Internal)))
	_, err := l.Publish(theOwner, "runbook", api.Publication{Published: true, Public: true})
	l.expect("lists only PUBLIC skills", err)
}

func TestAMemberChoosesForTheirOwnAgentsAlone(t *testing.T) {
	l := newCatalogLog(t)
	l.offer(draftOf("notes", "notes", skill.Public))
	l.offer(draftOf("payroll", "salaries", skill.Confidential))
	l.add(events.Server, &events.TeamTokenCreated{TokenCreated: events.TokenCreated{Token: "mia", Role: "member", Ceiling: "INTERNAL", By: "owner"}})
	l.add(events.Server, &events.AgentConnected{TokenCreated: events.TokenCreated{Token: "laptop", Role: "agent", Ceiling: "INTERNAL", By: "mia"}})
	member, _ := l.Named("mia")
	laptop, _ := l.Named("laptop")

	l.wantListed(member, showPublished, "notes  notes")
	if agents := l.Choosers(member); !slices.Equal(agents, []string{"laptop"}) {
		t.Errorf("the member may choose for %v", agents)
	}
	l.expect("", l.choose(member, "notes", api.Choice{Added: true, Agent: "laptop"}))
	l.wantReceived(laptop, "notes")
	l.expect("the catalogue has no skill", l.choose(member, "payroll", api.Choice{Added: true, Agent: "laptop"}))
	l.expect("that mia may choose for", l.choose(member, "notes", api.Choice{Added: true, Agent: "low"}))
	_, err := l.Catalog(member, api.CatalogQuery{Agent: "high"})
	l.expect("that mia may choose for", err)
}

func TestOnlyAHighCeilingOpensTheDataOfAgentsThatAdd(t *testing.T) {
	l := newCatalogLog(t)
	lowOwner := l.issue("junior", api.Owner, skill.Public, "owner")
	l.issue("vault", api.Agent, skill.Confidential, "owner")
	l.offer(draftOf("notes", "notes", skill.Public))
	_, _ = l.on("notes")(l.Assign(theOwner, "notes", "low"))
	unconfine := func(by lifecycle.Principal) error {
		d := l.Skill("notes").Active.Decide(api.ChangeGrant)
		d.Add = []events.Permission{policy.Unconfined}
		_, err := l.on("notes")(l.Decide(by, "notes", d))
		return err
	}
	l.expect("above your ceiling", unconfine(lowOwner))
	l.expect("", l.publish(lowOwner, "notes", false))
	l.expect("", unconfine(lowOwner))
	l.expect("above your ceiling", l.publish(lowOwner, "notes", true))
	l.expect("", l.publish(theOwner, "notes", true))
	l.expect("above your ceiling", l.choose(lowOwner, "notes", api.Choice{Added: true, Agent: "vault"}))
	l.expect("", l.choose(theOwner, "notes", api.Choice{Added: true, Agent: "vault"}))
}

func BenchmarkCatalogOf10000(b *testing.B) {
	l := newMemoryLog()
	for i := range 10_000 {
		name := fmt.Sprintf("skill-%05d", i)
		if err := l.activate(draftOf(name, strings.Repeat("Sort GitHub notifications by urgency, and say why. ", 6), skill.Public)); err != nil {
			b.Fatal(err)
		}
		l.add(name, &events.SkillPublished{})
	}
	for name, words := range map[string]string{"no words": "", "all match": "github urgency", "none match": "absent"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := l.Catalog(lowAgent, api.CatalogQuery{Show: api.ShowAll, Search: words}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestAnAgentAddsSkillsBackOnlySoOftenInADay(t *testing.T) {
	l := newCatalogLog(t)
	for _, name := range []string{"notes", "new"} {
		l.offer(draftOf(name, "Work.", skill.Public))
	}
	add, remove := api.Choice{Added: true}, api.Choice{}
	for range 2 {
		l.expect("", l.choose(theOwner, "notes", api.Choice{Added: true, Agent: lowAgent.Name}))
		for range 100 {
			l.expect("", l.choose(lowAgent, "notes", remove))
			l.expect("", l.choose(lowAgent, "notes", add))
		}
		l.expect("", l.choose(lowAgent, "notes", remove))
		l.expect("100 times in a day", l.choose(lowAgent, "notes", add))
		l.expect("", l.choose(lowAgent, "new", add))
		l.now = l.now.Add(24 * time.Hour)
	}
}

func TestHeldGateHasNoPublicSkills(t *testing.T) {
	l := newCatalogLog(t)
	l.offer(draftOf("weather", "one", skill.Public))
	l.add("weather", &events.SkillPublished{Public: true})
	if _, err := l.OpenPublic("weather"); err != nil || len(l.PublicSkills()) != 1 {
		t.Fatalf("the skill is not public: %v", err)
	}
	l.add(events.Server, &events.LogRestored{})
	if _, err := l.OpenPublic("weather"); err == nil || len(l.PublicSkills()) != 0 {
		t.Error("the skill is public while the gate is held")
	}
}

func TestAMemberWithAFormerAgentsNameCountsEachSkillOnce(t *testing.T) {
	l := newCatalogLog(t)
	l.offer(draftOf("notes", "one", skill.Public))
	l.expect("", l.choose(lowAgent, "notes", adding))
	l.revokeToken(lowAgent.Name)
	member := l.issue(lowAgent.Name, api.Member, skill.Public, "owner")
	l.add("notes", &events.SkillCreated{Digest: "sha256:2", Author: member.Name, Manifest: events.Manifest{Ceiling: "PUBLIC"}})
	if counts := l.Counts(member); counts[api.PendingApproval] != 1 {
		t.Errorf("the counts are %v", counts)
	}
}
