package lifecycle_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/policy"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
)

// TestRandomTeamsKeepToScopesVotesGrantsAndErasures foretells what each decision comes to,
// from a ledger that shares no code with the State.
func TestRandomTeamsKeepToScopesVotesGrantsAndErasures(t *testing.T) {
	seedRapid()
	results := map[result]int{}
	rapid.Check(t, func(t *rapid.T) {
		m := &team{memoryLog: newMemoryLog(), books: map[string]*voteBook{}, results: results}
		m.tokens = map[string]lifecycle.Principal{"owner": theOwner, "high": highAgent}
		m.add(events.Server, &events.SignInConfigured{Issuer: testIssuer, Groups: testGroups})
		for _, name := range []string{"ann", "ann-2", "ann-bot", "dan", "rae", "aud", "mel", "pia", "pia-bot", "oli", "oli-2"} {
			m.letIn(name)
		}
		m.configure(t)
		t.Repeat(map[string]func(*rapid.T){
			"submit": m.submit, "scan": m.scan, "decide": m.decide, "decide again": m.decide,
			"erase": m.erase, "rarely": m.changeTheTeam, "": m.ifChanged(m.check),
		})
		m.check(t)
		m.checkRebuilt(t)
	})
	for _, r := range []result{outOfReach, isAuthor, isSecondSelf, voted, alone, narrowed, seconded, turnedDown, isAway, isErased, erasedVotes} {
		if results[r] < 10 {
			t.Errorf("only %d decisions were %s, so they prove little", results[r], r)
		}
	}
}

// teammate is a name's token, and the person whom it counts as.
type teammate struct {
	role                api.Role
	scope, issuer, self string
	// group is set for one from the provider, and person for that one's own agent.
	group, person string
}

var teammates = map[string]teammate{
	"owner":   {role: api.Owner, self: "owner"},
	"high":    {role: api.Agent, self: "high"},
	"ann":     {role: api.Owner, issuer: "owner", self: "ann"},
	"ann-2":   {role: api.Owner, issuer: "ann", self: "ann"},
	"ann-bot": {role: api.Agent, issuer: "ann", self: "ann"},
	"dan":     {role: api.Reviewer, scope: "data", issuer: "owner", self: "dan"},
	"rae":     {role: api.Reviewer, issuer: "owner", self: "rae"},
	"aud":     {role: api.Auditor, issuer: "owner", self: "aud"},
	"mel":     {role: api.Member, issuer: "owner", self: "mel"},
	"pia":     {role: api.Reviewer, scope: "data", group: "data", self: "pia"},
	"pia-bot": {role: api.Agent, issuer: "pia", person: "pia", self: "pia"},
	"oli":     {role: api.Owner, group: "owners", self: "oli"},
	"oli-2":   {role: api.Owner, issuer: "oli", self: "oli"},
}

func (mate teammate) decides(name string) bool {
	return mate.role == api.Owner || mate.role == api.Reviewer && (mate.scope == "" || strings.HasPrefix(name, mate.scope+"/"))
}

var (
	anyTeammate = rapid.SampledFrom(slices.Sorted(maps.Keys(teammates)))
	teamSkills  = []string{"b", "data/a"}
	anyGrant    = rapid.SampledFrom([][]events.Permission{
		nil, {{Kind: events.GrantHost, Value: "a.example"}}, {{Kind: events.GrantHost, Value: "a.example"}, policy.Unconfined},
	})
)

type result string

const (
	outOfReach   result = "beyond a role or scope"
	isAuthor     result = "by an author"
	isSecondSelf result = "by a second self"
	voted        result = "the first of two"
	alone        result = "enough alone"
	narrowed     result = "narrowing"
	seconded     result = "the second of two"
	turnedDown   result = "rejections or revocations"
	isAway       result = "by or for one who has left"
	isErased     result = "on an erased version"
	erasedVotes  result = "erasures of a version with a vote"
)

var refusals = map[result]api.Code{
	outOfReach: api.Forbidden, isAuthor: api.Forbidden, isSecondSelf: api.Forbidden, isAway: api.Unauthenticated, isErased: api.Conflict,
}

type team struct {
	*memoryLog
	approvers events.Approvers
	// tokens holds those that work or are paused.
	tokens map[string]lifecycle.Principal
	// away is the person whom the provider has in no group, if any.
	away    string
	books   map[string]*voteBook
	results map[result]int
}

// voteBook is what the commands so far say of one skill.
type voteBook struct {
	holder, active, waiting string
	grant                   []events.Permission
	digests                 []string
	// lastAuthor, authors, flagged, approved and erased are by digest.
	lastAuthor                map[string]string
	authors                   map[string][]string
	flagged, approved, erased map[string]bool
	votes                     []ballot
}

type ballot struct {
	by     lifecycle.Principal
	digest string
	verb   api.Verb
	grant  []events.Permission
}

func (m *team) letIn(name string) {
	mate := teammates[name]
	data, err := m.CreateToken(m.tokens[mate.issuer], api.TokenRequest{Name: name, Role: mate.role, Scopes: strings.Fields(mate.scope)}, "new")
	if mate.group != "" {
		data, err = m.AdmitPerson(profileOf(name, name, mate.group))
	}
	if _, err := m.on(events.Server)(data, err); err != nil {
		panic(err)
	}
	m.tokens[name], _ = m.Named(name)
}

func (m *team) configure(t *rapid.T) {
	m.approvers = rapid.SampledFrom([]events.Approvers{events.TwoApprovers, events.TwoIfFlagged, events.OneApprover}).Draw(t, "approvers")
	_, _ = m.on(events.Server)(m.ConfigureApproval(m.approvers, true))
}

// changeTheTeam changes the setting, gives a reviewer's name to a new principal, or has
// a person leave their group or come back.
func (m *team) changeTheTeam(t *rapid.T) {
	switch name := rapid.SampledFrom([]string{"", "", "", "setting", "dan", "rae", "pia", "oli"}).Draw(t, "change"); name {
	case "":
	case "pia", "oli":
		if m.away != "" {
			m.letIn(m.away)
			m.away = ""
		} else {
			_, _ = m.on(events.Server)(m.RecheckPerson(profileOf(name, name)))
			m.away = name
		}
	case "setting":
		m.configure(t)
	default:
		m.revokeToken(name)
		m.letIn(name)
	}
}

func (m *team) submit(t *rapid.T) {
	by, name := m.tokens[anyTeammate.Draw(t, "by")], rapid.SampledFrom(teamSkills).Draw(t, "name")
	_, bare := skill.SplitName(name)
	d := draftOf(bare, rapid.SampledFrom([]string{"w", "x", "y", "z"}).Draw(t, "content"), skill.Public)
	if data, _ := m.on(name)(m.Submit(by, name, d)); data == nil {
		return
	}
	if by.Role == api.Auditor || m.isAway(by) || m.books[name] != nil && m.books[name].erased[d.Digest] {
		t.Fatalf("%s submitted %s", by.Name, d.Digest)
	}
	if m.books[name] == nil {
		m.books[name] = &voteBook{
			holder: by.ID, lastAuthor: map[string]string{}, authors: map[string][]string{},
			flagged: map[string]bool{}, approved: map[string]bool{}, erased: map[string]bool{},
		}
	}
	book := m.books[name]
	book.votes = slices.DeleteFunc(book.votes, func(b ballot) bool { return b.verb == api.Approve })
	if d.Digest == book.active {
		book.waiting = ""
		return
	}
	book.authors[d.Digest] = append(book.authors[d.Digest], by.Name)
	if !book.approved[book.waiting] {
		book.authors[d.Digest] = slices.Concat(book.authors[d.Digest], book.authors[book.waiting])
	}
	book.authors[d.Digest] = slices.Compact(slices.Sorted(slices.Values(book.authors[d.Digest])))
	book.waiting, book.lastAuthor[d.Digest], book.digests = d.Digest, by.ID, append(book.digests, d.Digest)
	m.scanOne(t, name, d.Digest)
}

func (m *team) scan(t *rapid.T) {
	name := rapid.SampledFrom(teamSkills).Draw(t, "name")
	if book := m.books[name]; book != nil {
		m.scanOne(t, name, rapid.SampledFrom(book.digests).Draw(t, "digest"))
	}
}

func (m *team) scanOne(t *rapid.T, name, digest string) {
	book, warnings := m.books[name], rapid.SampledFrom([][]string{nil, {"w"}}).Draw(t, "warnings")
	if book.erased[digest] {
		return
	}
	m.add(name, new(scanOf(digest, "rules", warnings...)))
	book.flagged[digest] = warnings != nil
	book.votes = slices.DeleteFunc(book.votes, func(b ballot) bool { return b.digest == digest })
}

// decide has a few people decide on one version, mostly alike.
func (m *team) decide(t *rapid.T) {
	name := rapid.SampledFrom(teamSkills).Draw(t, "name")
	book := m.books[name]
	if book == nil {
		return
	}
	digest := book.digests[len(book.digests)-1-rapid.IntRange(0, min(2, len(book.digests)-1)).Draw(t, "versions back")]
	grant := anyGrant.Draw(t, "grant")
	for _, who := range rapid.SliceOfN(anyTeammate, 1, 4).Draw(t, "by") {
		b := ballot{by: m.tokens[who], digest: digest, verb: api.Approve, grant: grant}
		switch whim := rapid.IntRange(0, 9).Draw(t, "whim"); {
		case whim == 9 && digest == book.active:
			b.verb = api.Revoke
		case whim == 9 && digest == book.waiting:
			b.verb = api.Reject
		case digest == book.active:
			b.verb = api.ChangeGrant
		}
		if b.verb != api.ChangeGrant || !sameEntries(grant, book.grant) {
			m.cast(t, name, b)
		}
	}
}

func (m *team) isAway(p lifecycle.Principal) bool { return teammates[p.Name].self == m.away }

// secretOf is in every note and reason about a version.
func secretOf(digest string) string { return "secret-" + digest }

// erase prefers a version that has a vote.
func (m *team) erase(t *rapid.T) {
	by, name := m.tokens[anyTeammate.Draw(t, "by")], rapid.SampledFrom(teamSkills).Draw(t, "name")
	book := m.books[name]
	if book == nil || rapid.Bool().Draw(t, "seldom") {
		return
	}
	digest := rapid.SampledFrom(book.digests).Draw(t, "digest")
	if len(book.votes) > 0 {
		digest = book.votes[0].digest
	}
	data, err := m.on(name)(m.Erase(by, name, api.Erasure{Digest: digest, Reason: "A leak."}))
	if want := by.Role == api.Owner && !m.isAway(by) && digest != book.active && !book.erased[digest]; (data != nil) != want {
		t.Fatalf("%s erasing %s gave %v, %v", by.Name, digest, data, err)
	}
	if data == nil {
		return
	}
	if len(book.votes) > 0 {
		m.results[erasedVotes]++
	}
	book.erased[digest] = true
	book.votes = slices.DeleteFunc(book.votes, func(b ballot) bool { return b.digest == digest || book.waiting == digest })
	if book.waiting == digest {
		book.waiting = ""
	}
	deleted := m.addTombstone()
	for _, r := range m.records {
		if !slices.Contains(deleted, r.Position) && strings.Contains(fmt.Sprint(r.Data), secretOf(digest)) {
			t.Fatalf("the log keeps %+v", r.Data)
		}
	}
	if detail, _, _ := m.Show(theOwner, name, digest, m.now); strings.Contains(fmt.Sprint(detail), secretOf(digest)) {
		t.Fatalf("the state keeps %+v", detail)
	}
}

func sameEntries(a, b []events.Permission) bool {
	return len(a) == len(b) && len(policy.Without(a, b)) == 0
}

func (m *team) needsTwo(book *voteBook, digest string) bool {
	return m.approvers == events.TwoApprovers || m.approvers == events.TwoIfFlagged && book.flagged[digest]
}

func (m *team) standing(book *voteBook) []ballot {
	return slices.DeleteFunc(slices.Clone(book.votes), func(b ballot) bool {
		return m.tokens[b.by.Name].ID != b.by.ID || m.isAway(b.by) || !m.needsTwo(book, b.digest)
	})
}

func (m *team) foretell(name string, b ballot) result {
	book, mate := m.books[name], teammates[b.by.Name]
	two := m.needsTwo(book, b.digest)
	wrote := func(author string) bool {
		return author == b.by.Name || teammates[author].person == b.by.Name || two && teammates[author].self == mate.self
	}
	switch {
	case m.isAway(b.by):
		return isAway
	case !mate.decides(name):
		return outOfReach
	case book.erased[b.digest]:
		return isErased
	case b.verb == api.Reject || b.verb == api.Revoke:
		return turnedDown
	case b.verb == api.ChangeGrant && len(policy.Without(b.grant, book.grant)) == 0:
		return narrowed
	case (two || mate.role == api.Reviewer) && slices.ContainsFunc(book.authors[b.digest], wrote):
		return isAuthor
	case !two:
		return alone
	}
	for _, first := range m.standing(book) {
		if first.digest != b.digest || !sameEntries(first.grant, b.grant) || first.by.ID == b.by.ID {
			continue
		}
		if teammates[first.by.Name].self == mate.self {
			return isSecondSelf
		}
		return seconded
	}
	return voted
}

// cast sends a decision until it has no more to append, as the worker does and a
// client's repeat would.
func (m *team) cast(t *rapid.T, name string, b ballot) {
	book, want := m.books[name], m.foretell(name, b)
	detail, _, _ := m.Show(theOwner, name, b.digest, m.now)
	d := detail.Version.Decide(b.verb)
	d.Accept, d.Rollback, d.Reason = detail.Version.WarningIDs(), true, secretOf(b.digest)
	if b.verb == api.Approve || b.verb == api.ChangeGrant {
		d.Note = secretOf(b.digest)
	}
	d.Add, d.Remove = policy.Without(b.grant, detail.Grant), policy.Without(detail.Grant, b.grant)
	data, err := m.on(name)(m.Decide(b.by, name, d))
	for data != nil {
		data, err = m.on(name)(m.Decide(b.by, name, d))
	}
	m.results[want]++
	if api.CodeOf(err) != refusals[want] || refusals[want] == "" && err != nil {
		t.Fatalf("%s by %s should be %s, and gave %v", b.verb, b.by.Name, want, err)
	}
	if err != nil {
		return
	}
	if outcome := m.DecisionResult(b.by, name, d); outcome.AwaitsSecond != (want == voted) || outcome.By != b.by.Name {
		t.Fatalf("%s by %s should be %s, and gave %+v", b.verb, b.by.Name, want, outcome)
	}
	book.enter(b, want)
}

func (book *voteBook) enter(b ballot, r result) {
	if r == voted {
		book.votes = slices.DeleteFunc(book.votes, func(earlier ballot) bool { return earlier.by.ID == b.by.ID && earlier.digest == b.digest })
		book.votes = append(book.votes, b)
		return
	}
	book.votes = nil
	if book.waiting == b.digest {
		book.waiting = ""
	}
	if b.verb == api.Revoke {
		book.active, book.grant = "", nil
	} else if b.verb != api.Reject {
		book.active, book.grant, book.approved[b.digest] = b.digest, b.grant, true
	}
}

// check holds what is in force, and what each person is shown, to the ledger.
func (m *team) check(t *rapid.T) {
	for name, book := range m.books {
		detail, _, _ := m.Show(theOwner, name, "", m.now)
		active, _ := detail.Active()
		if active.Digest != book.active || !sameEntries(active.Grant, book.grant) || (detail.Status == api.PendingApproval) != (book.waiting != "") {
			t.Fatalf("%s is %s with %+v active, want %+v", name, detail.Status, active, book)
		}
		if len(detail.Votes) != len(m.standing(book)) {
			t.Fatalf("%s has the votes %+v, want %+v", name, detail.Votes, m.standing(book))
		}
	}
	for _, who := range []string{"dan", "rae", "aud", "mel"} {
		by, want := m.tokens[who], []string(nil)
		for _, name := range teamSkills {
			book := m.books[name]
			if book != nil && (by.Role == api.Auditor || teammates[who].decides(name) || book.holder == by.ID ||
				slices.Contains(slices.Collect(maps.Values(book.lastAuthor)), by.ID)) {
				want = append(want, name)
			}
		}
		queue, _ := m.ReviewQueue(by, lifecycle.QueueQuery{})
		var got []string
		for _, row := range queue.Skills {
			got = append(got, row.Name)
		}
		slices.Sort(got)
		if !slices.Equal(got, want) || queue.Pending+queue.Approved+queue.Rejected != len(want) {
			t.Fatalf("%s is shown %v, with the counts %+v; want %v", who, got, m.Counts(by), want)
		}
	}
}

func (m *team) checkRebuilt(t *rapid.T) {
	rebuilt := m.refolded()
	for name := range m.books {
		live, _, _ := m.Show(theOwner, name, "", m.now)
		again, _, _ := show(rebuilt, theOwner, name, "", m.now)
		if diff := diffOf(live, again); diff != "" || live.Damage != "" {
			t.Fatalf("a rebuilt state differs, or is damaged (%q):\n%s", live.Damage, diff)
		}
	}
}
