package folder_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/skillbus/skillbus/services/agent/folder"
)

func TestLocalFilesOutliveUpdatesAndRemoval(t *testing.T) {
	w := newWorld(t)
	w.approve("a", "one")
	w.write("skills/mine/SKILL.md", "mine")
	w.sync("installed a", "ungated mine")
	w.write("skills/a/.env", "KEY=1")
	w.write("skills/a/scripts/node_modules/x/index.js", "x")
	w.write("skills/a/__pycache__/x.pyc", "cache")
	w.sync("ungated mine")

	digest := w.approve("a", "two")
	w.sync("updated a", "ungated mine")
	w.holds("skills/a/.env", "KEY=1")
	if !folder.Intact(w.path("skills/a"), digest) || folder.Intact(w.path("skills/mine"), digest) {
		t.Error("Intact is wrong")
	}

	w.revoke("a")
	w.holds(w.sync("removed a", "ungated mine")["removed a"]+"/.env", "KEY=1")
	w.live("mine")

	w.approve("a", "three")
	w.sync("installed a", "ungated mine")
	w.holds("skills/a/scripts/node_modules/x/index.js", "x")
}

func TestNothingOfAnyoneElsesIsDestroyed(t *testing.T) {
	w := newWorld(t)
	for _, name := range []string{"edited", "checkout", "forgotten", "revoked"} {
		w.approve(name, "approved")
	}
	w.sync("installed edited", "installed checkout", "installed forgotten", "installed revoked")
	w.write("skills/edited/notes.md", "edit")
	w.write("skills/edited/.env", "KEY=1")
	w.write("skills/checkout/.git/HEAD", "main")
	w.write("skills/revoked/SKILL.md", "edit")
	w.write("skills/foreign/SKILL.md", "foreign")
	w.write("skills/foreign/.env", "KEY=2")
	w.write("skills/file", "a file")
	w.write("elsewhere/SKILL.md", "linked")
	w.link("skills/linked", "../elsewhere")
	for _, name := range []string{"checkout", "foreign", "file", "linked"} {
		w.approve(name, "newer")
	}
	w.revoke("revoked")
	w.update(func() { delete(w.skills, "forgotten") })

	moved := w.sync("restored edited", "moved aside edited", "updated checkout", "moved aside checkout",
		"moved aside forgotten", "moved aside revoked", "installed foreign", "moved aside foreign",
		"installed file", "moved aside file", "installed linked", "moved aside linked")
	for _, c := range [][3]string{
		{"edited", "/notes.md", "edit"}, {"checkout", "/.git/HEAD", "main"}, {"forgotten", "/SKILL.md", "approved"},
		{"revoked", "/SKILL.md", "edit"}, {"foreign", "/.env", "KEY=2"}, {"file", "", "a file"}, {"linked", "/SKILL.md", "linked"},
	} {
		w.holds(moved["moved aside "+c[0]]+c[1], c[2])
	}
	w.holds("elsewhere/SKILL.md", "linked")
	w.holds("skills/edited/.env", "KEY=1")
	if _, err := os.Stat(w.path("skills/foreign/.env")); err == nil {
		t.Error("a stranger's .env was handed to the approved skill")
	}
	w.live("checkout", "edited", "file", "foreign", "linked")
	w.sync()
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
		w.holds(w.sync("moved aside b")["moved aside b"]+"/SKILL.md", "one")
		w.holds("outside/SKILL.md", "one")
		w.revoke("a")
		w.sync("moved aside a")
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

func TestACrashAtAnyStepOfASwapIsMended(t *testing.T) {
	const job = home + "/work/a"
	rename := func(w *world, from, to string) { w.must(os.Rename(w.path(from), w.path(to))) }
	steps := []func(*world){
		func(w *world) { w.write(job+"/new/SKILL.md", "half") },
		func(w *world) { w.must(os.RemoveAll(w.path(job)), w.skills["a"].Write(w.path(job+"/swap"))) },
		func(w *world) { rename(w, "skills/a", job+"/old") },
		func(w *world) { rename(w, job+"/swap", "skills/a") },
		func(w *world) { rename(w, job+"/old", job+"/swap") }, // as an exchange leaves it
		func(w *world) {
			w.must(os.Mkdir(w.path(home+"/kept/a"), 0o755))
			w.must(os.Link(w.path(job+"/swap/.env"), w.path(home+"/kept/a/.env")))
			rename(w, job+"/swap/.venv", home+"/kept/a/.venv")
		},
		func(w *world) { rename(w, job+"/swap", job+"/new") },
	}
	for crash := range steps {
		w := newWorld(t)
		old := w.approve("a", "one")
		w.sync("installed a")
		w.write("skills/a/.venv/python", "python")
		w.write("skills/a/.env", "KEY=1")
		w.write(home+"/record.json", fmt.Sprintf(`{"skills": {"a": {"digest": %q}}, "coming": {"a": {"digest": %q}}}`, old, w.approve("a", "two")))
		for _, step := range steps[:crash+1] {
			step(w)
		}
		if crash < 3 {
			w.sync("updated a")
		} else {
			w.sync()
		}
		w.holds("skills/a/SKILL.md", "two")
		w.holds("skills/a/.venv/python", "python")
		w.revoke("a")
		w.sync("removed a")
	}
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
			if _, err := os.Lstat(w.path("skills/a")); err != nil {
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
