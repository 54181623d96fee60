package lifecycle_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
)

// propose submits a draft as the author does, and returns its full name.
func (l *memoryLog) propose(by lifecycle.Principal, name, content string, options api.SubmitOptions) (string, error) {
	d := draftOf(name, content, skill.Public)
	d.SubmitOptions = options
	full, err := l.DraftName(by, d)
	if err != nil {
		return "", err
	}
	return full, second(l.on(full)(l.Submit(by, full, d)))
}

func (l *memoryLog) approveNewest(t *testing.T, name string) (digest string) {
	t.Helper()
	v := l.Skill(name).Newest
	l.add(name, new(scanOf(v.Digest, "rules")))
	if _, err := l.on(name)(l.Decide(theOwner, name, v.Decide(api.Approve))); err != nil {
		t.Fatal(err)
	}
	return v.Digest
}

func TestADraftFindsItsScope(t *testing.T) {
	t.Parallel()
	l := newMemoryLog()
	for i, c := range []struct {
		by      lifecycle.Principal
		options api.SubmitOptions
		want    string
		refusal api.Code
	}{
		{highAgent, api.SubmitOptions{}, "standup", ""},
		{theOwner, api.SubmitOptions{Agent: "low"}, "low/standup", ""},
		{lowAgent, api.SubmitOptions{}, "low/standup", ""},
		{theOwner, api.SubmitOptions{}, "standup", ""},
		{highAgent, api.SubmitOptions{Scope: "team"}, "team/standup", ""},
		{highAgent, api.SubmitOptions{}, "standup", ""},
		{lowAgent, api.SubmitOptions{Scope: "team"}, "", api.Conflict},
		{lowAgent, api.SubmitOptions{Scope: "high"}, "", api.Forbidden},
		{lowAgent, api.SubmitOptions{Scope: "a.*"}, "", api.Invalid},
		{lowAgent, api.SubmitOptions{Project: true}, "", api.Invalid},
	} {
		name, err := l.propose(c.by, "standup", fmt.Sprint(i), c.options)
		if api.CodeOf(err) != c.refusal || err == nil && name != c.want {
			t.Errorf("%s with %+v: got %q, %v", c.by.Name, c.options, name, err)
		}
	}
	base := l.Skill("team/standup").Newest.Digest
	if name, err := l.propose(highAgent, "standup", "edit", api.SubmitOptions{Base: base}); name != "team/standup" {
		t.Errorf("an edit of team/standup went to %q, %v", name, err)
	}
}

func TestABareNameWorksWhereItIsUnambiguous(t *testing.T) {
	t.Parallel()
	l := newMemoryLog()
	resolves := func(by lifecycle.Principal, want string) {
		t.Helper()
		if name, err := l.Resolve(by, "deploy"); name != want {
			t.Errorf("for %s it is %q, %v; want %q", by.Name, name, err, want)
		}
	}
	_, _ = l.propose(highAgent, "deploy", "text", api.SubmitOptions{Scope: "shop"})
	resolves(theOwner, "shop/deploy")
	resolves(lowAgent, "deploy")
	_, _ = l.propose(lowAgent, "deploy", "text", api.SubmitOptions{Scope: "blog"})
	resolves(theOwner, "")
	resolves(lowAgent, "blog/deploy")
	_, _ = l.propose(theOwner, "deploy", "text", api.SubmitOptions{})
	resolves(theOwner, "deploy")
	resolves(lowAgent, "blog/deploy")
}

func TestAProjectsSkillsAreDeliveredToItAlone(t *testing.T) {
	t.Parallel()
	l := newMemoryLog()
	for _, options := range []api.SubmitOptions{{Scope: "shop", Project: true}, {Scope: "blog", Project: true}, {Scope: "team"}} {
		name, _ := l.propose(highAgent, "deploy", "text", options)
		l.approveNewest(t, name)
	}
	for project, want := range map[string]string{"": "team/deploy", "shop": "shop/deploy"} {
		if delivery, err := l.Delivery(highAgent, project); len(delivery.Active) != 1 || delivery.Active[0].Name != want {
			t.Errorf("%q receives %+v, %v", project, delivery, err)
		}
	}
}

func TestATweakNeitherDisplacesNorSilentlyUndoesAnUpdate(t *testing.T) {
	t.Parallel()
	l := newMemoryLog()
	_, _ = l.propose(highAgent, "doc", "one", api.SubmitOptions{})
	first := l.approveNewest(t, "doc")
	_, _ = l.on("doc")(l.Share(theOwner, "doc", true))
	_, _ = l.propose(highAgent, "doc", "update", api.SubmitOptions{})
	tweak := api.SubmitOptions{Watcher: true, Base: first}
	for _, err := range []error{second(l.propose(lowAgent, "doc", "tweak", api.SubmitOptions{})), second(l.propose(highAgent, "doc", "tweak", tweak))} {
		if api.CodeOf(err) != api.Conflict {
			t.Errorf("displacing the update gave %v", err)
		}
	}
	undoes := func(want string) {
		t.Helper()
		detail, _, _ := l.Show(theOwner, "doc", "", l.now)
		queue, _ := l.ReviewQueue(theOwner, lifecycle.QueueQuery{})
		if detail.Undoes != want || want != "" && queue.Skills[0].NeedsReading == lifecycle.NoObstacle {
			t.Errorf("it undoes %q, want %q; the queue says %v", detail.Undoes, want, queue.Skills[0].NeedsReading)
		}
	}
	undoes("")
	update := l.approveNewest(t, "doc")
	for _, content := range []string{"tweak", "tweak, and more"} {
		if _, err := l.propose(lowAgent, "doc", content, tweak); err != nil {
			t.Fatal(err)
		}
		tweak.Replaces = l.Skill("doc").Newest.Digest
	}
	l.add("doc", new(scanOf(tweak.Replaces, "rules")))
	undoes(update)
	l.approveNewest(t, "doc")
	_, _ = l.propose(lowAgent, "doc", "on from the approved tweak", tweak)
	undoes("")
}

func TestThePublicIndexHasEachBareNameOnce(t *testing.T) {
	t.Parallel()
	l := newMemoryLog()
	publish := func(scope string, approve bool, want ...string) {
		t.Helper()
		name, _ := l.propose(highAgent, "deploy", scope, api.SubmitOptions{Scope: scope})
		_, _ = l.on(name)(l.Publish(theOwner, name, api.Publication{Published: true, Public: true}))
		if approve {
			l.approveNewest(t, name)
		}
		var got []string
		for _, listing := range l.PublicSkills() {
			got = append(got, listing.Name+" of "+listing.Description)
		}
		if !slices.Equal(got, want) {
			t.Errorf("after %s the index has %q, want %q", name, got, want)
		}
	}
	publish("", false)
	publish("shop", true, "deploy of shop")
	publish("blog", true)
	publish("", true, "deploy of ")
}
