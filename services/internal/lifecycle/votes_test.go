package lifecycle_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/review"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

// twoNeeded is a story in which every approval takes two people.
func twoNeeded(t *testing.T) grantStory {
	t.Parallel()
	g := grantStory{newMemoryLog(), t}
	g.add(events.Server, &events.ApprovalConfigured{Approvers: events.TwoApprovers})
	return g
}

// send appends all that a decision takes, and returns its outcome.
func (g grantStory) send(by lifecycle.Principal, d api.Decision) (api.Outcome, error) {
	for {
		data, err := g.on("notes")(g.Decide(by, "notes", d))
		if err != nil {
			return api.Outcome{}, err
		}
		if data == nil {
			return g.DecisionResult(by, "notes", d), nil
		}
	}
}

func TestARepeatedVoteSaysWhatBecameOfIt(t *testing.T) {
	g := twoNeeded(t)
	v := g.draft("1")
	first := g.decision(v, api.Approve)
	if outcome, err := g.send(theOwner, first); !outcome.AwaitsSecond || !outcome.TooFewApprovers {
		t.Fatalf("the only owner's approval gave %+v, %v", outcome, err)
	}
	ann := g.issue("ann", api.Owner, skill.Confidential, "owner")
	before := len(g.records)
	for _, repeat := range []api.Decision{first, g.decision(v, api.Approve)} {
		if outcome, err := g.send(theOwner, repeat); !outcome.AwaitsSecond || outcome.TooFewApprovers || len(g.records) != before {
			t.Errorf("a repeat gave %+v, %v", outcome, err)
		}
	}
	if _, err := g.send(ann, first); api.CodeOf(err) != api.Conflict {
		t.Errorf("another's use of the vote's ID gave %v", err)
	}
	_, _ = g.send(ann, g.decision(v, api.Approve))
	if outcome, err := g.send(theOwner, first); err != nil || outcome.AwaitsSecond || v.Standing != api.Active {
		t.Errorf("a repeat of a completed vote gave %+v, %v", outcome, err)
	}

	widen := g.decision(v, api.ChangeGrant, "+host a.example")
	_, _ = g.send(theOwner, widen)
	if len(g.Proposals(ann)) != 1 {
		t.Errorf("the proposals are %+v", g.Proposals(ann))
	}
	if outcome, err := g.send(ann, g.decision(v, api.Reject)); outcome.Verb != api.Reject || v.Standing != api.Active || g.Proposals(ann) != nil {
		t.Errorf("rejecting a wider grant gave %+v, %v", outcome, err)
	}
	if _, err := g.send(theOwner, widen); api.CodeOf(err) != api.Conflict {
		t.Errorf("a repeat of a lapsed vote gave %v", err)
	}
}

func TestAnOwnerWhoOutlivesItsIssuerCannotVote(t *testing.T) {
	g := twoNeeded(t)
	g.issue("ann", api.Owner, skill.Confidential, "owner")
	second := g.issue("ann-2", api.Owner, skill.Confidential, "ann")
	v := g.draft("1")
	_, _ = g.send(second, g.decision(v, api.Approve))
	g.revokeToken("ann")
	if outcome, _ := g.send(theOwner, g.decision(v, api.Approve)); !outcome.AwaitsSecond || !outcome.TooFewApprovers {
		t.Errorf("its earlier vote still counted: %+v", outcome)
	}
	if _, err := g.send(second, g.decision(v, api.Approve)); api.CodeOf(err) != api.Forbidden {
		t.Errorf("its next vote gave %v", err)
	}
}

func TestRedraftingARejectedDraftKeepsItsAuthor(t *testing.T) {
	g := twoNeeded(t)
	ann := g.issue("ann", api.Owner, skill.Confidential, "owner")
	first, second := draftOf("notes", "1", skill.Public), draftOf("notes", "2", skill.Public)
	g.append(g.submit(ann, first))
	_, _ = g.send(ann, g.decision(g.Skill("notes").Newest, api.Reject))
	second.Base = first.Digest
	g.append(g.submit(theOwner, second))
	if detail, _, _ := g.Show(ann, "notes", "", g.now); detail.Approvable || !strings.Contains(detail.Forbidden, "you wrote it") {
		t.Errorf("its first author is told %q", detail.Forbidden)
	}
}

func TestFollowingASourceTakesTwoOwners(t *testing.T) {
	g := twoNeeded(t)
	ann := g.issue("ann", api.Owner, skill.Internal, "owner")
	annAgain := g.issue("ann-2", api.Owner, skill.Internal, "ann")
	for i, step := range []struct {
		by lifecycle.Principal
		// wait and inForce are in seconds, or -1 for not following.
		wait, inForce int64
		voter         string
	}{
		{ann, 60, -1, "ann"},
		{ann, 60, -1, "ann"},
		{annAgain, 60, -1, "ann"},
		{theOwner, 0, -1, "owner"},
		{ann, 0, 0, ""},
		{theOwner, 0, 0, ""},
		{ann, 3600, 0, "ann"},
		{theOwner, -1, -1, ""},
		{theOwner, 3600, -1, "owner"},
	} {
		r := api.SourceRequest{Scope: "team", Repository: events.Repository{URL: "https://git.example/skills"}}
		if step.wait >= 0 {
			r.FollowSeconds = &step.wait
		}
		if _, err := g.on(events.Server)(g.AddSource(step.by, r)); (err != nil) != (step.by.ID == annAgain.ID) {
			t.Fatalf("step %d: %v", i, err)
		}
		src, _ := g.ShowSource(theOwner, "team")
		inForce, voter := int64(-1), ""
		if src.FollowSeconds != nil {
			inForce = *src.FollowSeconds
		}
		if src.FollowVote != nil {
			voter = src.FollowVote.By
		}
		if inForce != step.inForce || voter != step.voter || inForce >= 0 && (src.With != "owner" || src.Ceiling != "INTERNAL") {
			t.Fatalf("step %d: the wait is %d, with a vote by %q: %+v", i, inForce, voter, src)
		}
	}
}

func TestTheRuleApprovesAloneOnlyOnceTwoHaveAgreedToFollow(t *testing.T) {
	t.Parallel()
	u := newUpstream(t)
	u.add(events.Server, &events.ApprovalConfigured{Approvers: events.TwoIfFlagged})
	u.push(updateOf("B"))
	u.wantReasons(api.FollowedByOne)

	u.add(events.Server, &events.ApprovalConfigured{Approvers: events.TwoApprovers})
	wantListed := func(want string) {
		t.Helper()
		if got := review.SourceFollowing(testenv.Must(u.ShowSource(theOwner, "up"))(t)); !strings.Contains(got, want) {
			t.Errorf("the source is listed as %q, want %q", got, want)
		}
	}
	wantListed("it now takes two owners")
	ann := u.issue("ann", api.Owner, skill.Confidential, "owner")
	for _, by := range []lifecycle.Principal{u.lead, ann} {
		u.record(events.Server)(u.AddSource(by, u.Source("up").SourceRequest))
	}
	if u.after(followWait) == nil {
		t.Fatalf("the rule did not approve: %+v", u.Following(followed))
	}
	u.revokeToken("lead")
	u.push(updateOf("C"))
	u.wantReasons(api.FollowerLostRight)
	wantListed("Following has stopped, since lead or ann has lost the right")

	// The follower who is left may be the second of a new pair.
	for _, by := range []lifecycle.Principal{theOwner, ann} {
		u.record(events.Server)(u.AddSource(by, u.Source("up").SourceRequest))
	}
	wantListed("Followed: ")
	u.wantReasons()
}

func TestAListOffersOnlyTheSecondApprovalsThatItCanGive(t *testing.T) {
	g := twoNeeded(t)
	ann := g.issue("ann", api.Owner, skill.Confidential, "owner")
	for _, step := range []struct {
		declared []string
		edit     string
		bulk     bool
	}{{nil, "+unconfined", true}, {nil, "+host b.example", false}, {[]string{"a.example"}, "+unconfined", false}} {
		_, _ = g.send(theOwner, g.decision(g.draft(fmt.Sprint(step), step.declared...), api.Approve, step.edit))
		if queue, _ := g.ReviewQueue(ann, lifecycle.QueueQuery{}); (queue.Skills[0].NeedsReading == lifecycle.NoObstacle) != step.bulk {
			t.Errorf("after %+v the list has %+v", step, queue.Skills[0])
		}
	}
}

func TestAReviewerDoesNotApproveWhatItsAgentWrote(t *testing.T) {
	t.Parallel()
	people, laptop := newDirectory(t), api.TokenRequest{Name: "laptop", Role: api.Agent}
	g := grantStory{people.memoryLog, t}
	rae := people.admit("1", "rae", "reviewers")
	d := draftOf("notes", "1", skill.Public)
	g.append(g.submit(people.create(rae, laptop), d))
	g.add("notes", new(scanOf(d.Digest, "rules")))
	for _, when := range []string{"at first", "once the agent's name is another's"} {
		if _, err := g.send(rae, g.decision(g.Skill("notes").Newest, api.Approve)); api.CodeOf(err) != api.Forbidden {
			t.Errorf("%s, it gave %v", when, err)
		}
		g.revokeToken("laptop")
		people.create(theOwner, laptop)
	}
}
