package author_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/author"
	"github.com/skillbus/skillbus/services/author/gitrepo"
	"github.com/skillbus/skillbus/services/internal/bus/worker"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/store"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

// sourced is a server, and the repository of its source team.
type sourced struct {
	*testenv.Server
	*testenv.Repository
	t *testing.T
}

// run runs a command as the owner, and checks its exit status and that it prints each text.
func (s sourced) run(status int, command string, texts ...string) {
	s.t.Helper()
	s.Wants(status, strings.Fields(command), texts...)
}

func (s sourced) write(dir, name, body string) { s.Put(dir, testenv.Skill(name, "", body)) }

// push commits and pulls, and checks what that appends about skills, besides scans.
func (s sourced) push(want ...string) api.Source {
	s.t.Helper()
	before, commit := len(s.Events("")), s.Commit()
	testenv.Must(s.Owner().PullSource(s.t.Context(), "team"))(s.t)
	source := testenv.Must(s.Owner().Source(s.t.Context(), "team", true))(s.t)
	var got []string
	for _, e := range s.Events("")[before:] {
		if e.Subject != events.Server && e.Data.Name() != "SkillScanned" {
			got = append(got, e.Data.Name()+" "+strings.TrimPrefix(e.Subject, "team/"))
		}
	}
	if slices.Sort(got); !slices.Equal(got, want) || source.Commit != commit {
		s.t.Fatalf("got %q, want %q; the source is %+v", got, want, source)
	}
	return source
}

func (s sourced) show(name string) api.Detail {
	return testenv.Must(s.Owner().Show(s.t.Context(), "team/"+name, ""))(s.t)
}

func TestASourceFollowsItsRepositorysHistory(t *testing.T) {
	t.Parallel()
	var toldOfDeletion atomic.Bool
	chat := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if message, _ := io.ReadAll(r.Body); strings.Contains(strings.ToLower(string(message)), "deleted upstream") {
			toldOfDeletion.Store(true)
		}
	}))
	t.Cleanup(chat.Close)
	// The server gets no PATH, and so no git.
	options := testenv.Options{Config: "notify: [{type: ntfy, url: " + chat.URL + "/topic}]", Env: []string{"PATH="}}
	s := sourced{testenv.Serve(t, options), testenv.NewRepository(t), t}
	for _, name := range []string{"a", "b", "c"} {
		s.write("skills/"+name, name, "First.")
	}
	s.write("elsewhere/x", "x", "Outside the path.")
	first := s.Commit()
	// Until a source has given a skill, another attempt replaces it.
	s.run(1, "source add team "+s.FileURL()+" --ref mian", "or a branch (main)")
	s.run(0, "source add team "+s.FileURL()+" --path skils --follow 7d", "no such file or folder", "after 168h")
	s.run(0, "source add team "+s.FileURL()+" --path skills/", "3 skills, with 3 drafts", "belong to agent")
	s.run(1, "source add team "+s.FileURL(), "already has the source "+s.FileURL()+", folder skills")
	if a := s.show("a").Version; a.Scan == "" || a.Origin.Commit != first || a.Origin.Path != "skills/a" || a.Origin.Repository != s.FileURL() {
		t.Errorf("the first draft is %+v, from %+v", a, a.Origin)
	}
	s.run(0, "show a", "commit "+first[:10]+", folder skills/a")
	s.Approve("a")
	s.Approve("b")
	if got := testenv.Must(s.Delivered())(t); !slices.Equal(got, []string{"team/a", "team/b"}) {
		t.Errorf("the machine's agent receives %v", got)
	}
	s.run(1, "edit team/a", "push the change there")
	_, err := s.Agent().Submit(t.Context(), testenv.Skill("a", "", "Mine."), api.SubmitOptions{Base: s.show("a").Digest})
	if api.CodeOf(err) != api.Conflict {
		t.Errorf("a working copy's draft: %v", err)
	}

	// A revert to a superseded version is an ordinary draft, and one to the active version withdraws the draft.
	s.write("skills/a", "a", "Second.")
	s.push("SkillCreated a")
	s.Approve("a")
	s.write("skills/a", "a", "First.")
	s.push("SkillCreated a")
	s.Approve("a")
	s.write("skills/a", "a", "Third.")
	s.push("SkillCreated a")
	s.Git("reset", "--hard", first)
	s.push("SkillCreated a")
	if a := s.show("a"); a.Status != api.Approved || a.Version.Number != 1 {
		t.Errorf("after a force-push, a is %+v", a.Summary)
	}

	s.Git("mv", "skills/b", "skills/renamed")
	s.run(0, "reject c --reason No.")
	s.push()

	// A broken skill is not deleted, stops no other, and leaves no draft that the repository lacks.
	s.write("skills/a", "a", "Fourth.")
	s.push("SkillCreated a")
	s.Put("skills/a", testenv.Skill("a", "classification_ceiling: SECRET", "Fifth."))
	s.Put("skills/high", testenv.Skill("high", "classification_ceiling: RESTRICTED", "High."))
	s.Put("skills/large", testenv.Skill("large", "", "Large.", skill.File{
		Path: "a.png", Data: []byte("version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n"),
	}))
	s.write("skills/d1", "d", "One.")
	s.write("skills/d2", "d", "Two.")
	s.write("skills/copy", "b", "First.")
	s.push("DraftWithdrawn a", "SkillCreated d")
	s.run(0, "source list", "skills/a: SKILL.md:4:", "above the ceiling CONFIDENTIAL", "skills/d1: skills/d2 has the name d too", "Git LFS")

	s.Put("skills", nil)
	if source := s.push("DraftWithdrawn d", "SkillDeletedUpstream a", "SkillDeletedUpstream b"); len(source.Deleted) != 2 {
		t.Errorf("after the deletion, the source is %+v", source)
	}
	s.run(0, "status", "2 active skills deleted upstream")
	testenv.Eventually(t, "word of the deletion", toldOfDeletion.Load)
	s.run(0, "keep a")
	s.run(0, "list", "and kept by owner", "revoke or keep it", "withdrawn")
	s.push()
	s.write("skills/b", "b", "First.")
	s.write("skills/d", "d", "Two.")
	if source := s.push("SkillCreated b", "SkillCreated d"); len(source.Deleted) > 0 || source.Pending != 1 {
		t.Errorf("after the return, the source is %+v", source)
	}

	// Erased files are not taken again, even when the repository goes back to them.
	s.write("skills/b", "b", "A password.")
	s.push("SkillCreated b")
	s.run(0, "erase team/b --reason Secret. --digest "+s.show("b").Digest)
	s.write("skills/b", "b", "No password.")
	s.push("SkillCreated b")
	s.write("skills/b", "b", "A password.")
	if source := s.push("DraftWithdrawn b"); source.ProblemCount > 0 {
		t.Errorf("erased files are a problem: %v", source.Problems)
	}

	s.run(0, "source remove team", "withdrew 1 waiting draft")
	s.Repository = testenv.NewRepository(t)
	s.write("b", "b", "Another skill of the same name.")
	s.write("d", "d", "Two.")
	s.Commit()
	s.run(0, "source add team "+s.FileURL()+" --follow 0s", "with 2 drafts", "still active: team/a", "everyone who can push there, agents included")
	s.run(0, "show b", "PENDING_APPROVAL", "may be another skill with its name")
}

func TestPollingCostsNothingUntilThereIsACommitAndOutlastsFailures(t *testing.T) {
	t.Parallel()
	const token = "a-secret-token"
	repo := testenv.NewRepository(t)
	var looks atomic.Int64
	var down, stalled, fetching atomic.Bool
	git := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch _, password, _ := r.BasicAuth(); {
		case password != token || down.Load():
			http.Error(w, password, http.StatusUnauthorized)
		case r.Method == http.MethodPost && stalled.Load():
			fetching.Store(true)
			_, _ = io.Copy(io.Discard, r.Body)
			<-r.Context().Done()
		default:
			repo.Handler().ServeHTTP(w, r)
			looks.Add(1)
		}
	}))
	t.Cleanup(git.Close)
	withToken := strings.Replace(git.URL, "//", "//user:"+token+"@", 1)
	s := sourced{testenv.Serve(t, testenv.Options{
		Config: "public_url: https://skills.example.com\nsources: {poll_interval: 1s, file_roots: [" + repo.Dir + "]}",
		Env:    []string{"SKILLBUS_GIT_CREDENTIALS=" + withToken},
	}), repo, t}
	s.write("a", "a", "First.")
	s.Commit()
	s.run(1, "source add team "+withToken+"/.git", "may hold no password")
	s.run(1, "source add team "+testenv.NewRepository(t).FileURL(), "sources.file_roots")
	s.run(0, "source add disk "+s.FileURL())
	s.run(0, "source remove disk")
	s.run(0, "source add team "+git.URL+"/.git", "belong to owner")

	logged, seen := len(s.Events("")), looks.Load()
	s.run(0, "source pull")
	testenv.Eventually(t, "a scheduled poll", func() bool { return looks.Load() >= seen+2 })
	if now := len(s.Events("")); now != logged || s.Fetches.Load() != 1 {
		t.Errorf("with nothing new, there were %d more events and %d fetches in all", now-logged, s.Fetches.Load())
	}

	down.Store(true)
	s.run(1, "source pull team", "401 Unauthorized")
	s.run(1, "status", "source team", "has been failing")
	down.Store(false)
	testenv.Eventually(t, "the recovery", func() bool { return testenv.Must(s.Owner().Health(t.Context()))(t).OK() })

	stalled.Store(true)
	s.write("a", "a", "Second.")
	second := s.Commit()
	testenv.Must(s.Owner().PullSource(t.Context(), "team"))(t)
	testenv.Eventually(t, "the fetch", fetching.Load)
	s.Kill()
	stalled.Store(false)
	s.Start()
	testenv.Eventually(t, "the end of the interrupted pull", func() bool { return s.show("a").Origin.Commit == second })
	if len(s.Events("SourceFailed")) != 1 || s.Fetches.Load() != 2 {
		t.Errorf("there were %d failures and %d fetches", len(s.Events("SourceFailed")), s.Fetches.Load())
	}
	if log := testenv.Must(json.Marshal(s.Events("")))(t); strings.Contains(string(log)+s.Output(), token) {
		t.Error("the token is in the log or the server's output")
	}
}

func TestSeveralWorkersMakeEachDraftOnce(t *testing.T) {
	t.Parallel()
	const skills, commits = 20, 3
	h, repo := testenv.NewHarness(t), testenv.NewRepository(t)
	h.Append(events.Server, &events.SourceAdded{Scope: "team", Repository: events.Repository{URL: repo.FileURL()}, Ceiling: "PUBLIC"})
	for range 3 {
		// Each has a state of its own, as a process does.
		own := *h
		own.Log = testenv.Must(store.OpenLog(t.Context(), h.Bus))(t)
		t.Cleanup(own.Log.Close)
		own.Start("author", func(r *worker.Router) error {
			author.RegisterSources(r, h.Archives, author.Sources{Access: &gitrepo.Access{}, Interval: 5 * time.Millisecond})
			return nil
		})
	}
	for round := range commits {
		for i := range skills {
			repo.Put(fmt.Sprint("s", i), testenv.Skill(fmt.Sprint("s", i), "", fmt.Sprint("Round ", round)))
		}
		commit := repo.Commit()
		testenv.Eventually(t, "the pull", func() (pulled bool) {
			h.Log.View(func(s *lifecycle.State) { pulled = s.Source("team").Commit == commit })
			return pulled
		})
	}
	drafts, fetched := testenv.Logged[*events.SkillCreated](h), testenv.Logged[*events.SourceFetched](h)
	if len(drafts) != skills*commits || len(fetched) != commits {
		t.Errorf("%d commits of %d skills made %d drafts in %d pulls", commits, skills, len(drafts), len(fetched))
	}
}

func TestASourceDoesNotBringAnErasedVersionBack(t *testing.T) {
	t.Parallel()
	s := sourced{testenv.Serve(t, testenv.Options{}), testenv.NewRepository(t), t}
	s.write("a", "a", "The password.")
	leak := s.Commit()
	s.run(0, "source add team "+s.FileURL())
	s.run(0, "erase a --reason Leaked.")
	s.write("a", "a", "No password.")
	s.push("SkillCreated a")
	s.Git("reset", "--hard", leak)
	s.push("DraftWithdrawn a")
	if pulled := s.Events("SourcePulled"); pulled[len(pulled)-1].Data.(*events.SourcePulled).ProblemCount > 0 {
		t.Errorf("it complained: %+v", pulled[len(pulled)-1].Data)
	}
}
