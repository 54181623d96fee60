package folder_test

import (
	"os"
	"testing"

	"github.com/skillbus/skillbus/services/agent/folder"
)

func TestEachOriginalStaysLiveUntilItIsDecided(t *testing.T) {
	w := newWorld(t)
	for dir, name := range map[string]string{
		"skills/My Notes": "notes", "skills/docs/pdf": "pdf", "skills/docs/xls": "xls", "skills/same": "same",
		"dotfiles/one": "linked", "dotfiles/pack/x": "x", "dotfiles/pack/y": "y",
	} {
		w.write(dir+"/SKILL.md", skillMD(name, "original"))
		w.write(dir+"/.env", name)
	}
	w.link("skills/linked", "../dotfiles/one")
	w.link("skills/pack", "../dotfiles/pack")
	w.must(folder.Gate(w.path("skills"), w.path("inbox")))
	w.sync("ungated My Notes", "ungated docs/pdf", "ungated docs/xls", "ungated same", "ungated linked", "ungated pack/x", "ungated pack/y")

	for _, name := range []string{"notes", "same", "linked", "x", "docs"} {
		w.approve(name, "approved")
	}
	w.revoke("pdf")
	moved := w.sync("installed notes", "taken over My Notes", "installed same", "taken over same",
		"installed linked", "taken over linked", "installed x", "moved aside pack", "taken over pack/x",
		"moved aside docs/pdf", "renamed docs", "installed docs", "ungated docs.original/xls", "ungated pack/y")
	w.live("docs", "docs.original/xls", "linked", "notes", "pack/y", "same", "x")
	for name, was := range map[string]string{"notes": "My Notes", "same": "same", "linked": "linked", "x": "pack/x"} {
		w.holds("skills/"+name+"/SKILL.md", "approved")
		w.holds("skills/"+name+"/.env", name)
		w.holds(moved["taken over "+was]+"/SKILL.md", "original")
		w.holds(moved["taken over "+was]+"/.env", name)
	}

	w.revoke("y")
	w.approve("xls", "approved")
	w.approve("x", "again")
	w.sync("moved aside pack/y", "installed xls", "taken over docs.original/xls", "updated x")
	w.holds("skills/x/.env", "x")
	for _, dir := range []string{"one", "pack/x", "pack/y"} {
		w.holds("dotfiles/"+dir+"/SKILL.md", "original")
		w.holds("dotfiles/"+dir+"/.env", "")
	}
}

func TestAnOriginalWithTheApprovedBytesIsStillKept(t *testing.T) {
	w := newWorld(t)
	w.approve("a", "one")
	w.must(w.skills["a"].Write(w.path("skills/a")), folder.Gate(w.path("skills"), w.path("inbox")))
	w.holds(w.sync("installed a", "taken over a")["taken over a"]+"/SKILL.md", "one")
	w.sync()
}

func TestWhatAnAgentWritesInAGatedFolderGoesToTheInbox(t *testing.T) {
	w := newWorld(t)
	w.must(folder.Gate(w.path("skills"), w.path("inbox")))
	w.approve("a", "approved")
	w.revoke("rejected")
	w.sync("installed a")
	w.write("inbox/a/SKILL.md", "first draft")
	w.write("skills/a/SKILL.md", "edit")
	w.write("skills/deep/new/SKILL.md", "new")
	w.write("skills/deep/new/.env", "KEY=1")
	w.write("skills/rejected/SKILL.md", "second try")
	w.write("skills/.skillbus/SKILL.md", "in disguise")
	w.write("skills/.venv/SKILL.md", "in disguise")
	w.sync("moved to inbox a", "restored a", "moved to inbox deep/new", "moved to inbox rejected", "moved to inbox .skillbus", "moved to inbox .venv")
	w.live("a")
	for file, text := range map[string]string{"a/SKILL.md": "first draft", "a-2/SKILL.md": "edit", "new/.env": "KEY=1", "rejected/SKILL.md": "second try"} {
		w.holds("inbox/"+file, text)
	}

	if inbox, _ := folder.InboxOf(w.path("skills")); inbox != w.path("inbox") {
		t.Errorf("the inbox is %q", inbox)
	}
	w.must(folder.Ungate(w.path("skills")))
	w.write("skills/free/SKILL.md", "free")
	w.sync("ungated free")
}

func TestATamperedGateFileReachesNothingOutside(t *testing.T) {
	w := newWorld(t)
	w.must(folder.Gate(w.path("skills"), w.path("inbox")))
	w.write("outside/SKILL.md", "outside")
	w.write("skills/bad/SKILL.md", skillMD("bad", "revoked"))
	w.write(home+"/gate.json", `{"inbox": "`+w.path("inbox")+`", "originals": {"../outside": "bad", ".": "bad", "bad": "innocent"}}`)
	w.revoke("bad")
	w.sync("moved aside bad")
	w.holds("outside/SKILL.md", "outside")
	w.write(home+"/gate.json", "{")
	w.sync("failed .")
}

func TestAnInboxMayNotOverlapTheFolder(t *testing.T) {
	w := newWorld(t)
	w.must(os.Mkdir(w.path("skills"), 0o755))
	for _, inbox := range []string{"skills", "skills/inbox", "."} {
		if folder.Gate(w.path("skills"), w.path(inbox)) == nil {
			t.Errorf("%s was taken as the inbox", inbox)
		}
	}
}

func TestAPluginWithoutASkillFileLeavesAGatedFolder(t *testing.T) {
	const manifest = "/.claude-plugin/plugin.json"
	w := newWorld(t)
	w.write("skills/mine"+manifest, "original")
	w.must(folder.Gate(w.path("skills"), w.path("inbox")))
	for _, dir := range []string{"skills/bare", "skills/pack", "skills/node_modules", "elsewhere"} {
		w.write(dir+manifest, "new")
	}
	w.write("skills/pack/skills/inner/SKILL.md", "inner")
	w.link("skills/linked", "../elsewhere")
	moved := w.sync("ungated mine", "moved aside bare", "moved aside pack", "moved aside node_modules", "moved aside linked")
	for _, name := range []string{"bare", "pack", "node_modules", "linked"} {
		w.holds(moved["moved aside "+name]+manifest, "new")
	}
	w.holds(moved["moved aside pack"]+"/skills/inner/SKILL.md", "inner")
	w.holds("skills/mine"+manifest, "original")
	w.sync("ungated mine")
}
