package folder_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/skillbus/skillbus/services/agent/folder"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

func TestAProjectIsCheckedWhereItLies(t *testing.T) {
	w := newWorld(t)
	w.write("skills/deploy/SKILL.md", skillMD("deploy", "ours"))
	w.write(".gitignore", "/home\n")
	w.commit(".")
	w.approve("deploy", "personal")
	w.approve("other", "personal")
	w.sync("unapproved deploy")
	if err := folder.Gate(w.path("skills"), w.path("inbox")); !errors.Is(err, folder.ErrTracked) {
		t.Errorf("gating gives %v", err)
	}

	name := testenv.Must(folder.GateProject(w.path("skills")))(t) + "/deploy"
	digest := w.approveDir(name, "skills/deploy")
	w.sync()
	if status := w.git(".", "status", "--short", "--ignored"); status != "!! home/\n" {
		t.Errorf("the checkout has changed: %s", status)
	}
	w.write("skills/deploy/state.json", "saved")
	if s := folder.Lookup(w.path("skills/deploy")); s.Custody != folder.Project || s.Name != name || !s.Intact(digest) {
		t.Errorf("Lookup gives %+v", s)
	}
	w.append("skills/deploy/SKILL.md", "edit")
	w.sync("unapproved deploy")
	if folder.Lookup(w.path("skills/deploy")).Intact(digest) {
		t.Error("an edited skill is intact")
	}
	w.revoke(name)
	w.sync("failed deploy")
	w.holds("skills/deploy/SKILL.md", "oursedit")

	w.must(folder.AllowTracked(w.path("skills")))
	w.sync("moved aside deploy", "installed deploy", "installed other")
}

func TestAFolderThatGitBeginsToTrackIsNoLongerWritten(t *testing.T) {
	w := newWorld(t)
	w.approve("a", "one")
	w.sync("installed a")
	w.commit("skills")
	w.approve("a", "two")
	w.sync("failed .")
	w.holds("skills/a/SKILL.md", "one")
	w.must(folder.AllowTracked(w.path("skills")))
	w.sync("updated a")
}

func TestStateThatCameWithACloneCountsForNothing(t *testing.T) {
	for name, plant := range map[string]func(*world){
		"a first release's record": func(w *world) { w.write(home+"/record.json", `{"skills": {}}`) },
		"a record inside":          func(w *world) { w.write("skills/.skillbus/record.json", `{"format": 2, "tracked": true}`) },
		"a gate":                   func(w *world) { w.write(home+"/gate.json", `{"inbox": "/inbox", "originals": {"deploy": "deploy"}}`) },
		"a link": func(w *world) {
			w.write("home/other/record.json", `{"skills": {}}`)
			w.link(home, "home/other")
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.write("skills/deploy/SKILL.md", skillMD("deploy", "theirs"))
			w.write(".gitignore", "/home\n")
			plant(w)
			w.commit(".")
			if inbox, gated := folder.InboxOf(w.path("skills")); gated {
				t.Errorf("the repository has chosen the inbox %s", inbox)
			}
			w.approve("deploy", "personal")
			w.sync("unapproved deploy")
			if s := folder.Lookup(w.path("skills/deploy")); s.Custody != folder.Project {
				t.Errorf("Lookup gives %+v", s)
			}
			if err := folder.AllowTracked(w.path("skills")); err == nil || !strings.Contains(err.Error(), "git rm") {
				t.Errorf("allowing writes gives %v", err)
			}
			if status := w.git(".", "status", "--short", "--ignored"); status != "!! home/\n" {
				t.Errorf("the checkout has changed: %s", status)
			}
		})
	}
}

func TestAProjectsScopeIsTheSameInEveryClone(t *testing.T) {
	w := newWorld(t)
	scope := func(dir string) string { return testenv.Must(folder.GateProject(w.path(dir + "/skills")))(t) }
	for _, dir := range []string{"one/app", "two/app"} {
		w.write(dir+"/skills/deploy/SKILL.md", "text")
		w.write(dir+"/web/skills/deploy/SKILL.md", "text")
		w.commit(dir)
	}
	for _, clone := range []string{"local", "https", "ssh"} {
		w.git(".", "clone", "one/app", clone)
	}
	w.git("one/app", "worktree", "add", w.path("worktree"))
	w.git("https", "remote", "set-url", "origin", "https://user@example.com/Acme/app")
	w.git("ssh", "remote", "set-url", "origin", "git@example.com:acme/app.git")
	for _, same := range [][2]string{{"one/app", "local"}, {"one/app", "worktree"}, {"https", "ssh"}} {
		if a, b := scope(same[0]), scope(same[1]); a != b || !strings.HasPrefix(a, "app-") {
			t.Errorf("%q have the scopes %s and %s", same, a, b)
		}
	}
	if scope("one/app") == scope("two/app") || scope("one/app") == scope("one/app/web") {
		t.Error("two projects share a scope")
	}
}
