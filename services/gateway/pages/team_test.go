package pages_test

import (
	"fmt"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

func approveTogether(b *browser) {
	t, s := b.serve(testenv.Options{Config: "approval: {approvers: 2}"})
	reviewer, member := s.NewToken("rae", api.Reviewer, skill.Confidential), s.NewToken("mel", api.Member, skill.Public)
	become := func(path, token string) {
		b.click(".bar form button")
		b.wantText("#token", "")
		b.signIn(path, token)
	}
	s.Submit(s.Agent(), testenv.Skill("tasks", "requires_tools: [exec]", "Sum up the tasks."))
	s.Submit(client.New(s.URL, member), testenv.Skill("notes", "", "Take notes."))

	b.navigate("/skills/tasks")
	b.click("[data-kind=tool] [name=grant]")
	b.click(".add-note summary")
	b.fill("[name=note]", "<b>Fine</b> by me.")
	b.click("#approve .primary")
	b.wantText(".banner.good", "Nothing changes until a second person agrees")
	b.wantText("h1", "waiting")
	b.navigate("/")
	b.wantText("#rows", "needs a second person")
	b.click("[name=draft][value^=notes]")
	b.click("#approve-ticked")
	b.wantText("#report", "Your approval of 1 draft was recorded")

	become("/tokens", reviewer)
	b.count(".list li", 1)
	b.count("#replace", 1)
	b.count("#create", 0)
	b.navigate("/skills/tasks")
	b.wantText(".vote blockquote", "<b>Fine</b> by me.")
	b.click(".vote button")
	b.wantText("#history", "with owner, -tool exec")

	// The run's button casts a vote, which another completes on the skill's page.
	run := runOnce(t, s, blockedFrom("10.0.0.7"))
	b.navigate("/skills/tasks/runs/" + run.ID)
	b.wantText("#blocked button", "if a second person agrees")
	b.click("#blocked button")
	b.wantText("#blocked", "It stays blocked until a second person agrees")
	become("/", testenv.OwnerToken)
	b.click("#proposals a")
	b.click(".vote button")
	b.wantText(".banner.good", "The grant is saved")
	if hosts := testenv.Must(s.Agent().Grant(t.Context(), "tasks"))(t).Domains; fmt.Sprint(hosts) != "[10.0.0.7]" {
		t.Errorf("the grant has %v", hosts)
	}

	// A second owner agrees to a wait that the form does not offer.
	repo := testenv.NewRepository(t)
	repo.Put("skills/lint", testenv.Skill("lint", "", "Lint."))
	repo.Commit()
	testenv.Run(t, s.As(s.NewToken("ona", api.Owner, skill.Confidential)), "source", "add", "team", repo.FileURL(),
		"--path", "skills", "--agent", "ona", "--follow", "12h")
	b.navigate("/sources")
	b.click(".source [name=follow]")
	b.wantText(".source", "Followed: an update that asks for nothing new is approved after 12h")

	become("/?status=all", member)
	b.count(".skills > li", 1)
	b.click(".skills .title a")
	b.wantText(".vote", "owner has approved it")
	b.count("main form", 0)
}
