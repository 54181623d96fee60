package lifecycle_test

import (
	"errors"
	"testing"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

func sourceRequest(scope, url string) api.SourceRequest {
	return api.SourceRequest{Scope: scope, Repository: events.Repository{URL: url}}
}

// fetchCommit begins the pull of a commit of the source team.
func (l *memoryLog) fetchCommit(t *testing.T, commit string) lifecycle.Pull {
	p := lifecycle.Pull{Scope: "team", Commit: commit, Position: l.Source("team").Pull}
	testenv.Must(l.on(events.Server)(l.BeginPull(p, false)))(t)
	p.Position = l.Source("team").Pull
	return p
}

func TestASlowWorkerNeverOverwritesANewerCommit(t *testing.T) {
	l := newMemoryLog()
	testenv.Must(l.on(events.Server)(l.AddSource(theOwner, sourceRequest("team", "https://git.example.com/a"))))(t)
	beforeAny := lifecycle.Pull{Scope: "team", Commit: "older", Position: l.Source("team").Pull}
	good, bad := draftOf("notes", "good", skill.Public), draftOf("notes", "bad", skill.Public)
	testenv.Must(l.on("team/notes")(l.PullSkill(l.fetchCommit(t, "first"), "notes", good)))(t)
	if _, err := l.BeginPull(beforeAny, true); !errors.Is(err, lifecycle.ErrOvertaken) {
		t.Errorf("a commit that was heard of before the last pull began: %v", err)
	}

	// The slow worker has decided on these when the revert is fetched, which changes no skill.
	slow := l.fetchCommit(t, "second")
	update := testenv.Must(l.PullSkill(slow, "notes", bad))(t)
	addition := testenv.Must(l.PullSkill(slow, "new", draftOf("new", "bad", skill.Public)))(t)
	withdrawal := testenv.Must(l.DropSkill(slow, "team/notes", true))(t)
	revert := l.fetchCommit(t, "revert")
	l.add("team/notes", update)
	l.add("team/new", addition)
	l.add("team/notes", withdrawal)
	if v := l.Skill("team/notes").Newest; v.Digest != good.Digest || v.Standing != api.Pending || l.Skill("team/new") != nil {
		t.Errorf("late events took effect: %+v", v.Version)
	}
	if _, err := l.FinishPull(slow, 2, nil, 0); !errors.Is(err, lifecycle.ErrOvertaken) {
		t.Errorf("finishing an overtaken pull: %v", err)
	}
	late := testenv.Must(l.PullSkill(revert, "notes", bad))(t)
	testenv.Must(l.on("team/new")(l.PullSkill(revert, "new", draftOf("new", "good", skill.Public))))(t)
	testenv.Must(l.on(events.Server)(l.RemoveSource(theOwner, "team")))(t)
	l.add("team/notes", late)
	if l.Count(api.PendingApproval) != 0 || len(l.Damaged()) > 0 {
		t.Errorf("after the removal, %d drafts wait, and the damage is %v", l.Count(api.PendingApproval), l.Damaged())
	}
}

func TestASourceHasItsScopeToItself(t *testing.T) {
	l := newMemoryLog()
	const url = "https://git.example.com/a"
	refused := func(what string, want api.Code) func(events.Data, error) {
		return func(_ events.Data, err error) {
			t.Helper()
			if api.CodeOf(err) != want {
				t.Errorf("%s: got %v, want %s", what, err, want)
			}
		}
	}
	notes := draftOf("notes", "text", skill.Public)
	testenv.Must(l.on("taken/notes")(l.Submit(highAgent, "taken/notes", notes)))(t)
	refused("an agent adds a source", api.Forbidden)(l.AddSource(highAgent, sourceRequest("team", url)))
	refused("a scope with skills", api.Conflict)(l.AddSource(theOwner, sourceRequest("taken", url)))
	refused("an agent's scope", api.Conflict)(l.AddSource(theOwner, sourceRequest("low", url)))
	refused("no scope", api.Invalid)(l.AddSource(theOwner, sourceRequest("", url)))

	testenv.Must(l.on(events.Server)(l.AddSource(theOwner, sourceRequest("team", url))))(t)
	p := l.fetchCommit(t, "first")
	testenv.Must(l.on("team/notes")(l.PullSkill(p, "notes", draftOf("notes", "private", skill.Internal))))(t)
	refused("a skill above the ceiling", api.Forbidden)(l.PullSkill(p, "top", draftOf("top", "text", skill.Restricted)))
	refused("another repository", api.Conflict)(l.AddSource(theOwner, sourceRequest("team", url+"b")))
	refused("an owner's update", api.Conflict)(l.Submit(theOwner, "team/notes", notes))
	refused("an agent's new skill", api.Conflict)(l.Submit(highAgent, "team/other", draftOf("other", "text", skill.Public)))
	refused("a member of its name", api.Conflict)(l.CreateToken(theOwner, api.TokenRequest{Name: "team", Role: api.Member}, "hash"))
	refused("an agent of its name", api.Conflict)(l.CreateToken(theOwner, api.TokenRequest{Name: "team", Role: api.Agent}, "hash"))
	refused("a lower owner removes it", api.Forbidden)(l.RemoveSource(l.issue("junior", api.Owner, skill.Public, "owner"), "team"))

	testenv.Must(l.on(events.Server)(l.RemoveSource(theOwner, "team")))(t)
	testenv.Must(l.on("team/notes")(l.Submit(theOwner, "team/notes", notes)))(t)
	refused("a scope with work done since", api.Conflict)(l.AddSource(theOwner, sourceRequest("team", url)))
}
