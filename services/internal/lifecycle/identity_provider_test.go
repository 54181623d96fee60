package lifecycle_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
)

const testIssuer = "https://id.example.com"

var testGroups = []events.Group{
	{Name: "owners", Role: "owner", Ceiling: "RESTRICTED"},
	{Name: "low-owners", Role: "owner", Ceiling: "PUBLIC"},
	{Name: "reviewers", Role: "reviewer", Ceiling: "INTERNAL"},
	{Name: "data", Role: "reviewer", Ceiling: "CONFIDENTIAL", Scopes: []string{"data"}},
	{Name: "web", Role: "reviewer", Ceiling: "PUBLIC", Scopes: []string{"web"}},
	{Name: "ops", Role: "reviewer", Ceiling: "PUBLIC", Scopes: []string{"ops"}},
	{Name: "audit", Role: "auditor", Ceiling: "CONFIDENTIAL"},
	{Name: "members", Role: "member", Ceiling: "INTERNAL"},
}

// directory is a log whose people come from a provider.
type directory struct {
	*memoryLog
	t *testing.T
}

func newDirectory(t *testing.T) directory {
	d := directory{newMemoryLog(), t}
	d.add(events.Server, &events.SignInConfigured{Issuer: testIssuer, Groups: testGroups})
	return d
}

func (d directory) record(data events.Data, err error) {
	d.t.Helper()
	if _, err := d.on(events.Server)(data, err); err != nil {
		d.t.Fatal(err)
	}
}

func profileOf(subject, username string, groups ...string) lifecycle.Profile {
	return lifecycle.Profile{Identity: lifecycle.Identity{Issuer: testIssuer, Subject: subject}, Username: username, Groups: groups}
}

func (d directory) admit(subject, username string, groups ...string) lifecycle.Principal {
	d.t.Helper()
	profile := profileOf(subject, username, groups...)
	d.record(d.AdmitPerson(profile))
	p, err := d.Person(profile.Identity)
	d.record(nil, err)
	return p
}

func (d directory) create(by lifecycle.Principal, r api.TokenRequest) lifecycle.Principal {
	d.t.Helper()
	d.record(d.CreateToken(by, r, "unused"))
	p, err := d.Named(r.Name)
	d.record(nil, err)
	return p
}

// ceilings gives each credential's ceiling, or - if it does not work.
func (d directory) ceilings(all ...lifecycle.Principal) string {
	var ceilings []string
	for _, p := range all {
		if now, err := d.Principal(p.Credential); err == nil {
			ceilings = append(ceilings, now.Ceiling.String())
		} else {
			ceilings = append(ceilings, "-")
		}
	}
	return fmt.Sprint(ceilings)
}

func TestAPersonsNameTakesNothingOver(t *testing.T) {
	d := newDirectory(t)
	d.revokeToken("low")
	for i, c := range [][2]string{
		{"Owner", "owner-2"}, {"owner@example.com", "owner-3"}, {"agent", "agent-2"}, {"low", "low-2"}, {"data", "data-2"},
		{"<b>\x1b[2J", "b-2j"}, {"名前", "person"},
	} {
		if got := d.admit(fmt.Sprint(i), c[0], "members").Name; got != c[1] {
			t.Errorf("%q is named %s, want %s", c[0], got, c[1])
		}
	}
	first := d.admit("same", "before", "members")
	d.record(d.SuspendPerson(profileOf("same", "").Identity, events.InNoGroup))
	if _, err := d.CreateToken(theOwner, api.TokenRequest{Name: "before", Role: api.Owner}, "unused"); api.CodeOf(err) != api.Conflict {
		t.Errorf("a token with a suspended person's name gave %v", err)
	}
	if again := d.admit("same", "after", "owners"); again.ID != first.ID || again.Name != "before" {
		t.Errorf("%+v came back as %+v", first, again)
	}
	elsewhere := profileOf("same", "before", "owners")
	elsewhere.Issuer = "https://other.example.com"
	if _, err := d.AdmitPerson(elsewhere); api.CodeOf(err) != api.Forbidden {
		t.Errorf("another issuer's person gave %v", err)
	}
	d.record(d.ConfigureSignIn(events.SignInConfigured{}))
	if _, err := d.AdmitPerson(profileOf("same", "", "owners")); !strings.Contains(fmt.Sprint(err), "same oidc settings") {
		t.Errorf("after a gateway started with no provider, signing in gave %v", err)
	}
}

func TestTwoGroupsAllowOnlyWhatOneOfThemDoes(t *testing.T) {
	d := newDirectory(t)
	var targets []lifecycle.Target
	for _, scope := range []string{"data", "web", "ops"} {
		for _, level := range []skill.Level{skill.Public, skill.Confidential} {
			draft := draftOf(fmt.Sprint("level-", int(level)), "Work.", level)
			name := skill.JoinName(scope, draft.Manifest.Name)
			if _, err := d.on(name)(d.Submit(highAgent, name, draft)); err != nil {
				t.Fatal(err)
			}
			if scope != "ops" { // Only its reviewers may replace a waiting draft.
				d.add(name, &events.SkillRejected{Decision: events.Decision{ID: "no", Digest: draft.Digest, By: theOwner.Name}})
			}
			targets = append(targets, lifecycle.Target{Skill: name, Digest: draft.Digest})
		}
	}
	allowed := func(groups ...string) (all []bool) {
		p := d.admit(fmt.Sprint(groups), "", groups...)
		for _, on := range targets {
			_, hidden := d.Open(p, on.Skill, on.Digest)
			all = append(all, hidden == nil)
			_, bare := skill.SplitName(on.Skill)
			update, _ := d.Submit(p, on.Skill, draftOf(bare, "More work.", skill.Public))
			all = append(all, update != nil)
			for _, action := range []lifecycle.Action{lifecycle.Approve, lifecycle.Share, lifecycle.Submit, lifecycle.Inspect, lifecycle.ConnectAgent} {
				all = append(all, d.Authorize(p, action, on) == nil)
			}
		}
		return all
	}
	for _, a := range testGroups {
		for _, b := range testGroups {
			first, second := allowed(a.Name), allowed(b.Name)
			for i, both := range allowed(a.Name, b.Name) {
				either, withOwner := first[i] || second[i], a.Role == "owner" || b.Role == "owner"
				if both && !either || either && !both && !withOwner {
					t.Errorf("in %s and %s, check %d gives %v", a.Name, b.Name, i, both)
				}
			}
		}
	}
	if p := d.admit("auditing member", "", "audit", "members"); p.Ceiling != skill.Internal {
		t.Errorf("an auditor's ceiling lifts a member's to %s", p.Ceiling)
	}
}

func TestWhatAPersonIssuedFollowsTheirRights(t *testing.T) {
	d := newDirectory(t)
	person := d.admit("s", "lead", "owners")
	own := d.create(person, api.TokenRequest{Name: "laptop", Role: api.Agent, Own: true})
	deputy := d.create(person, api.TokenRequest{Name: "deputy", Role: api.Owner})
	builder := d.create(deputy, api.TokenRequest{Name: "builder", Role: api.Agent})
	feed := d.create(person, api.TokenRequest{Name: "feed", Role: api.Subscriber})
	d.record(d.StartTerminal(person, "unused", d.now))
	hash := d.records[len(d.records)-1].SecretHash
	terminal, err := d.Session(hash, d.now)
	if _, expired := d.Session(hash, d.now.Add(lifecycle.TerminalLifetime+time.Second)); err != nil || expired == nil || !terminal.Expires.Equal(d.now.Add(lifecycle.TerminalLifetime)) {
		t.Fatalf("a terminal's token gave %v, and later %v", err, expired)
	}
	if _, err := d.StartSession(terminal, "unused", d.now); err == nil {
		t.Error("a terminal's token started a longer session")
	}
	recheck := func(groups ...string) func() {
		return func() { d.record(d.RecheckPerson(profileOf("s", "lead", groups...))) }
	}
	for i, step := range []struct {
		do   func()
		want string
	}{
		{recheck("low-owners"), "[PUBLIC PUBLIC PUBLIC PUBLIC -]"},
		{recheck("members"), "[INTERNAL INTERNAL - - -]"},
		{recheck("audit"), "[CONFIDENTIAL - - - -]"},
		{recheck("unlisted"), "[- - - - -]"},
		{recheck("owners"), "[- - - - -]"},
		{func() { d.admit("s", "lead", "owners") }, "[- CONFIDENTIAL CONFIDENTIAL CONFIDENTIAL CONFIDENTIAL]"},
		{func() { d.add(events.Server, &events.SignInConfigured{Issuer: testIssuer, Groups: testGroups[1:]}) }, "[- - - - -]"},
	} {
		before, position := d.ceilings(builder), d.Position()
		step.do()
		if got := d.ceilings(terminal, own, deputy, builder, feed); got != step.want {
			t.Errorf("step %d leaves %s, want %s", i, got, step.want)
		}
		woken := d.Position() > position && slices.ContainsFunc(builder.Topics(), func(topic lifecycle.Topic) bool { return slices.Contains(d.Touched(), topic) })
		if d.ceilings(builder) != before && !woken {
			t.Errorf("step %d does not wake the agent", i)
		}
	}
	if _, err := d.Session(hash, d.now); !strings.Contains(fmt.Sprint(err), "sign in again") {
		t.Errorf("the terminal of one who has left is told: %v", err)
	}
}

func TestAMemberHasOnlyItsOwnAgents(t *testing.T) {
	d := newDirectory(t)
	one, other := d.admit("1", "one", "members"), d.admit("2", "other", "members")
	first := d.create(one, api.TokenRequest{Name: "laptop", Role: api.Agent})
	if _, err := d.RevokeToken(other, "laptop", ""); api.CodeOf(err) != api.Forbidden {
		t.Errorf("revoking another's agent gave %v", err)
	}
	if tokens, _ := d.Tokens(other); len(tokens) != 1 || tokens[0].Name != "other" {
		t.Errorf("a member lists %v", tokens)
	}
	d.record(d.RevokeToken(one, "laptop", ""))
	d.revokeToken("high")
	for _, r := range []api.TokenRequest{
		{Name: "laptop", Role: api.Agent}, {Name: "high", Role: api.Agent}, {Name: "agent", Role: api.Agent}, {Name: "data", Role: api.Agent},
		{Name: "one", Role: api.Agent}, {Name: "free", Role: api.Member}, {Name: "free", Role: api.Subscriber},
		{Name: "free", Role: api.Agent, Ceiling: new(skill.Confidential)},
	} {
		if data, _ := d.CreateToken(other, r, "unused"); data != nil {
			t.Errorf("a member created %+v", r)
		}
	}
	if again := d.create(one, api.TokenRequest{Name: "laptop", Role: api.Agent}); again.ID != first.ID {
		t.Error("a member's agent lost its skills with its token")
	}
}
