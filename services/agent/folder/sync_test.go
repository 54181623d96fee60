package folder_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/agent/folder"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

func TestOwnFilesOutliveUpdatesAndRemoval(t *testing.T) {
	w := newWorld(t)
	w.approve("a", "one", ".gitignore", "token\n")
	w.write("skills/mine/SKILL.md", "mine")
	w.sync("installed a", "ungated mine")
	own := []string{".env", ".env.local", "token", "config.json", "state/seen.db", "scripts/node_modules/x/index.js", ".git/HEAD", ".SKILL.md.swp"}
	for _, file := range own {
		w.write("skills/a/"+file, file)
	}
	inPlace := func(dir string) {
		t.Helper()
		for _, file := range own {
			w.holds(dir+"/"+file, file)
		}
	}
	w.sync("ungated mine")

	digest := w.approve("a", "two") // which no longer ignores the token
	w.sync("updated a", "ungated mine")
	w.sync("ungated mine")
	inPlace("skills/a")
	s := folder.Lookup(w.path("skills/a"))
	if s.Custody != folder.Gated || s.Grant.Digest != digest || s.Confirmed.IsZero() || !s.Intact(digest) || folder.Lookup(w.path("skills/mine")).Intact(digest) {
		t.Errorf("Lookup gives %+v", s)
	}
	if draft, err := folder.ReadDraft(w.path("skills/a")); err != nil || draft.Digest() != digest {
		t.Errorf("the installed folder reads as another version: %v", err)
	}

	w.revoke("a")
	kept := w.sync("removed a", "ungated mine")["removed a"]
	inPlace(kept)
	w.lacks(kept+"/SKILL.md", kept+"/scripts/run.sh")
	w.live("mine")

	w.approve("a", "three", ".gitignore", "token\n")
	w.sync("installed a", "ungated mine")
	inPlace("skills/a")
}

func TestWhatNoDraftWouldShowDoesNotStay(t *testing.T) {
	w := newWorld(t)
	w.gate()
	digest := w.approve("a", "one", ".gitignore", "private*\n")
	w.sync("installed a")
	w.write("skills/a/scripts/__pycache__/run.cpython-312.pyc", "planted")
	w.sync()
	w.lacks("skills/a/scripts/__pycache__")

	for _, file := range []string{"private.md", "scripts/json.pyc", ".env.md"} {
		w.write("skills/a/"+file, "planted")
		if folder.Lookup(w.path("skills/a")).Intact(digest) {
			t.Errorf("intact with %s", file)
		}
		w.holds(w.sync("moved aside a", "restored a")["moved aside a"]+"/"+file, "planted")
		w.lacks("skills/a/"+file, "inbox/a")
	}
}

func TestALocalOrLitterNameHidesNoSkill(t *testing.T) {
	w := newWorld(t)
	digest := w.approve("a", "one", skill.PluginManifest, "{}")
	w.sync("installed a")
	w.write("elsewhere/SKILL.md", skillMD("other", "unapproved"))
	w.write("skills/a/node_modules/left-pad/README.md", "a dependency")
	for file, plant := range map[string]func(string){
		"skills/node_modules": func(dir string) { w.write(dir+"/SKILL.md", "unapproved") },
		"commands/.venv":      func(dir string) { w.write(dir+"/run.md", "unapproved") },
		"skills/old.bak":      func(dir string) { w.link(dir, w.path("elsewhere")) },
		".env.d":              func(dir string) { w.link(dir, w.path("elsewhere")) },
	} {
		plant("skills/a/" + file)
		if folder.Lookup(w.path("skills/a")).Intact(digest) {
			t.Errorf("the skill is intact with %s", file)
		}
		w.sync("moved aside a", "restored a")
		w.lacks("skills/a/" + file)
	}
	w.holds("skills/a/node_modules/left-pad/README.md", "a dependency")
}

func TestNothingOfAnyoneElsesIsDestroyed(t *testing.T) {
	w := newWorld(t)
	for _, name := range []string{"edited", "state", "revoked"} {
		w.approve(name, "approved")
	}
	w.sync("installed edited", "installed state", "installed revoked")
	w.write("skills/edited/notes.md", "edit")
	w.write("skills/state/config.json", "saved")
	w.write("skills/revoked/SKILL.md", "edit")
	w.write("skills/foreign/SKILL.md", "foreign")
	w.write("skills/foreign/.env", "KEY=2")
	w.write("skills/file", "a file")
	w.write("elsewhere/SKILL.md", "linked")
	w.link("skills/linked", "../elsewhere")
	for _, name := range []string{"state", "foreign", "file", "linked"} {
		w.approve(name, "newer", "config.json", "shipped")
	}
	w.revoke("revoked")

	moved := w.sync("restored edited", "moved aside edited", "updated state", "moved aside state",
		"removed revoked", "moved aside revoked", "installed foreign", "moved aside foreign",
		"installed file", "moved aside file", "installed linked", "moved aside linked")
	for _, c := range [][3]string{
		{"edited", "/notes.md", "edit"}, {"state", "/config.json", "saved"},
		{"revoked", "/SKILL.md", "edit"}, {"foreign", "/.env", "KEY=2"}, {"file", "", "a file"}, {"linked", "/SKILL.md", "linked"},
	} {
		w.holds(moved["moved aside "+c[0]]+c[1], c[2])
	}
	w.holds("elsewhere/SKILL.md", "linked")
	w.lacks("skills/foreign/.env")
	w.live("edited", "file", "foreign", "linked", "state")
	w.sync()
}

func TestAVersionThatTheServerHasLostIsKept(t *testing.T) {
	w := newWorld(t)
	w.approve("a", "older")
	lost := []string{w.approve("a", "newer"), w.approve("b", "only")}
	w.sync("installed a", "installed b")
	w.approve("a", "older")
	delete(w.skills, "b")
	delete(w.known, lost[0])
	delete(w.known, lost[1])
	moved := w.sync("updated a", "preserved a", "removed b", "preserved b")
	w.holds(moved["preserved a"]+"/SKILL.md", "newer")
	w.holds(moved["preserved b"]+"/SKILL.md", "only")
	w.sync()
}

func TestARevokedTokenEmptiesTheFolderButAMistypedOneDoesNot(t *testing.T) {
	w := newWorld(t)
	w.approve("a", "one")
	w.sync("installed a")
	w.write("skills/a/config.json", "saved")
	for _, token := range []string{"mistyped", "first"} {
		w.live("a")
		w.token, w.refused = token, token
		if _, err := folder.Sync(t.Context(), w, w.path("skills"), folder.Options{}); api.CodeOf(err) != api.Unauthenticated {
			t.Fatal(err)
		}
	}
	w.live()
	w.token = "second"
	w.sync("installed a")
	w.holds("skills/a/config.json", "saved")
}

func TestOnAClashTheSkillThatIsThereKeepsItsFolderAndItsState(t *testing.T) {
	w := newWorld(t)
	w.approve("team/a", "the team's")
	w.sync("installed a")
	w.write("skills/a/.env", "the team's key")
	w.approve("a", "unscoped")
	w.sync("clash a")
	w.holds("skills/a/SKILL.md", "the team's")

	w.revoke("team/a")
	w.sync("removed a", "installed a")
	w.holds("skills/a/SKILL.md", "unscoped")
	w.lacks("skills/a/.env")
}

func TestAFolderOfTheFirstReleaseCarriesOn(t *testing.T) {
	w := newWorld(t)
	a, b := w.approve("a", "one", ".env.local", "KEY=1", "x.pyc", "approved"), w.approve("b", "one")
	w.must(w.skills["a"].Write(w.path("skills/a")), w.skills["b"].Write(w.path("skills/b")))
	w.write(home+"/record.json", fmt.Sprintf(`{"skills": {"a": {"digest": %q}, "b": {"digest": %q, "found": true}}}`, a, b))
	w.write(home+"/kept/c/.env", "KEY=2")
	w.write(home+"/.gitignore", "*\n")
	w.commit(".")
	if !folder.Lookup(w.path("skills/a")).Intact(a) {
		t.Error("not intact before the first sync")
	}
	before := w.snapshot("skills")
	w.sync()
	w.unchanged("skills", before)

	// A secret that a version holds is its user's to change, and to keep.
	w.write("skills/a/.env.local", "KEY=3")
	w.sync()
	w.approve("a", "two")
	w.approve("c", "one")
	w.revoke("b")
	w.sync("updated a", "installed c", "removed b")
	w.holds("skills/a/.env.local", "KEY=3")
	w.holds("skills/c/.env", "KEY=2")
	if copies, _ := filepath.Glob(w.path(home + "/aside/b-*/SKILL.md")); len(copies) != 1 {
		t.Errorf("the copies of a skill that sync did not write are %q", copies)
	}
}

func TestALostOrTamperedRecordDoesNoHarm(t *testing.T) {
	for _, record := range []string{"", "{", "null", `{"skills": {"../outside": {"digest": "DIGEST"}, "": {}}, "coming": {"../outside": {"digest": "DIGEST"}}}`} {
		w := newWorld(t)
		w.approve("a", "one")
		digest := w.approve("b", "one")
		w.sync("installed a", "installed b")
		w.must(w.skills["b"].Write(w.path("outside")))
		w.write(home+"/record.json", strings.ReplaceAll(record, "DIGEST", digest))
		w.revoke("b")
		w.revoke("../outside")
		w.holds(w.sync("installed a", "moved aside b")["moved aside b"]+"/SKILL.md", "one")
		w.holds("outside/SKILL.md", "one")
		w.revoke("a")
		w.sync("removed a")
		w.live()
	}
}

func TestFailuresLeaveTheRestStanding(t *testing.T) {
	w := newWorld(t)
	w.approve("damaged", "one")
	w.sync("installed damaged")
	w.approve("damaged", "two")
	w.delivered["damaged"] = w.approve("sound", "one")
	w.approve("../escape", "one")
	w.sync("failed damaged", "failed .", "installed sound")
	w.holds("skills/damaged/SKILL.md", "one")

	w.down = true
	if _, err := folder.Sync(t.Context(), w, w.path("skills"), folder.Options{}); err == nil {
		t.Error("no error from a server that is down")
	}
	w.live("damaged", "sound")
}

func TestAHalfWrittenUpdateIsNoEdit(t *testing.T) {
	w := newWorld(t)
	w.gate()
	old := w.approve("a", "one", "old.md", "old", "both.md", "one")
	w.sync("installed a")
	next := w.approve("a", "two", "new.md", "new", "both.md", "two")
	w.write(home+"/versions/a@"+strings.TrimPrefix(next, "sha256:")+".tar", string(w.skills["a"].Pack()))
	w.write(home+"/record.json", fmt.Sprintf(`{"format": 2, "skills": {"a": {"digest": %q, "next": %q}}}`, old, next))
	w.write("skills/a/both.md", "two")
	w.must(os.Remove(w.path("skills/a/old.md")))
	w.write(home+"/work/1.part", "half")
	w.write(home+"/work/0-0", "written at the last moment")
	stray := "moved aside ../" + home + "/work/0-0"
	w.holds(w.sync("updated a", stray)[stray], "written at the last moment")
	w.holds("skills/a/new.md", "new")
	w.lacks("inbox/a")
}

func TestAnUpdateNeverLeavesTheSkillMissing(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs a file system that is sure to exchange")
	}
	w := newWorld(t)
	w.approve("a", "0")
	w.sync("installed a")
	done := make(chan struct{})
	var agent sync.WaitGroup
	defer agent.Wait()
	defer close(done)
	agent.Go(func() {
		for {
			select {
			case <-done:
				return
			default:
			}
			if _, err := os.Lstat(w.path("skills/a/SKILL.md")); err != nil {
				t.Error(err)
				return
			}
		}
	})
	for n := range 30 {
		w.approve("a", fmt.Sprint(n+1))
		w.sync("updated a")
	}
}

func TestSyncsTakeTurnsUnderAnyNameOfTheFolder(t *testing.T) {
	w := newWorld(t)
	for n := range 20 {
		w.approve(fmt.Sprint("s", n), "one")
	}
	w.must(os.Mkdir(w.path("skills"), 0o755))
	w.link("other/alias", "../skills")
	var syncs sync.WaitGroup
	for _, dir := range []string{"skills", "other/alias", "skills", "other/alias"} {
		syncs.Go(func() {
			if result, err := folder.Sync(t.Context(), w, w.path(dir), folder.Options{}); err != nil || result != (folder.Result{Active: 20}) {
				t.Error(result, err)
			}
		})
	}
	if syncs.Wait(); w.downloads != 20 {
		t.Errorf("%d downloads of 20 skills", w.downloads)
	}
}

func TestAHomeInsideTheFolderHidesWhatIsMovedAside(t *testing.T) {
	w := newWorld(t)
	w.write(home, "in the way")
	w.must(os.MkdirAll(w.path("skills/.skillbus"), 0o755))
	w.write("skills/a/SKILL.md", "foreign")
	w.write("elsewhere/SKILL.md", "linked")
	w.link("skills/b", "../elsewhere")
	w.approve("a", "one")
	w.approve("b", "one")
	moved := w.sync("installed a", "moved aside a", "installed b", "moved aside b")
	w.holds(filepath.Join(moved["moved aside a"], "SKILL.md.aside"), "foreign")
	w.holds("elsewhere/SKILL.md", "linked")
	w.live("a", "b")
}

func BenchmarkSync1000(b *testing.B) {
	w := newWorld(b)
	for n := range 1000 {
		w.approve(fmt.Sprint("s", n), strings.Repeat("text ", 3600))
	}
	run := func(dir string) {
		_, err := folder.Sync(b.Context(), w, dir, folder.Options{})
		w.must(err)
	}
	b.Run("first", func(b *testing.B) {
		for b.Loop() {
			run(filepath.Join(b.TempDir(), "skills"))
		}
	})
	b.Run("idle", func(b *testing.B) {
		run(w.path("skills"))
		for b.Loop() {
			run(w.path("skills"))
		}
	})
}

// BenchmarkDecision1000 measures from an owner's request to the change in a watched
// folder, with a real server.
func BenchmarkDecision1000(b *testing.B) {
	server := testenv.Serve(b, testenv.Options{})
	var setup errgroup.Group
	setup.SetLimit(16)
	for n := range 1000 {
		setup.Go(func() error {
			server.Activate(fmt.Sprint("s", n), strings.Repeat("Say hello. ", 500))
			return nil
		})
	}
	_ = setup.Wait()
	dir := filepath.Join(b.TempDir(), "skills")
	testenv.Must(0, folder.Gate(dir, folder.DefaultInbox(dir)))(b)
	changes := make(chan folder.Change, 1000)
	ended := make(chan error)
	go func() {
		ended <- folder.Watch(b.Context(), server.Agent(), dir, folder.Options{Report: func(c folder.Change) { changes <- c }})
	}()
	b.Cleanup(func() { testenv.Must(0, <-ended)(b) })
	for range 1000 {
		<-changes
	}
	time.Sleep(5 * time.Second) // the watch reads every new folder once

	took := map[folder.Kind][]time.Duration{}
	measure := func(decide func(string) api.Outcome, name string) {
		time.Sleep(200 * time.Millisecond)
		start := time.Now()
		decide(name)
		kind := (<-changes).Kind
		took[kind] = append(took[kind], time.Since(start))
	}
	for n := 0; b.Loop(); n++ {
		name := fmt.Sprint("new", n)
		for _, body := range []string{"Say one.", "Say two."} {
			server.Submit(server.Agent(), testenv.Skill(name, "", body))
			measure(server.Approve, name)
		}
		measure(server.Revoke, name)
	}
	for kind, times := range took {
		slices.Sort(times)
		b.ReportMetric(times[len(times)/2].Seconds()*1000, string(kind)+"-median-ms")
		b.ReportMetric(times[len(times)-1].Seconds()*1000, string(kind)+"-max-ms")
	}
}
