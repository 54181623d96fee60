package folder_test

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skillbus/skillbus/services/agent/folder"
	"github.com/skillbus/skillbus/services/internal/testenv"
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
	dotfiles := w.snapshot("dotfiles")
	w.gate()
	w.sync("ungated My Notes", "ungated docs/pdf", "ungated docs/xls", "ungated same", "ungated linked", "ungated pack/x", "ungated pack/y")

	for _, name := range []string{"notes", "same", "linked", "x", "docs"} {
		w.approve(name, "approved")
	}
	w.revoke("pdf")
	moved := w.sync("installed notes", "taken over My Notes", "moved aside notes", "installed same", "taken over same", "moved aside same",
		"installed linked", "linked linked", "installed x", "linked pack/x",
		"moved aside docs/pdf", "renamed docs", "installed docs", "ungated docs.original/xls", "ungated pack/y")
	w.live("docs", "docs.original/xls", "linked", "notes", "pack/y", "same", "x")
	for name, was := range map[string]string{"notes": "taken over My Notes", "same": "taken over same", "linked": "linked linked", "x": "linked pack/x"} {
		w.holds("skills/"+name+"/SKILL.md", "approved")
		w.holds("skills/"+name+"/.env", name)
		w.holds(moved[was]+"/SKILL.md", "original")
	}

	w.revoke("y")
	w.approveDir("xls", "skills/docs.original/xls")
	w.approve("x", "again")
	w.sync("moved aside pack/y", "installed xls", "taken over docs.original/xls", "updated x")
	w.holds("skills/x/.env", "x")
	w.unchanged("dotfiles", dotfiles)
}

func TestLiftingTheGatePutsBackWhatWasMoved(t *testing.T) {
	w := newWorld(t)
	dirs := map[string]string{"notes": "skills/My Notes", "pdf": "skills/docs/pdf", "docs": "skills/Docs 2", "linked": "dotfiles/one", "x": "dotfiles/pack/x", "files": "dotfiles/files"}
	for name, dir := range dirs {
		w.write(dir+"/SKILL.md", skillMD(name, "original"))
		w.write(dir+"/.env", name)
	}
	w.write("skills/rejected/SKILL.md", skillMD("rejected", "original"))
	w.link("skills/linked", "../dotfiles/one")
	w.link("skills/pack", "../dotfiles/pack")
	w.link("skills/files/SKILL.md", "../../dotfiles/files/SKILL.md")
	w.link("skills/files/.env", "../../dotfiles/files/.env")
	w.gate()
	w.write("skills/new/SKILL.md", skillMD("new", "written later"))
	before := w.snapshot("skills")
	w.write("skills/bad/SKILL.md", skillMD("bad", "written later"))
	for name, dir := range dirs {
		w.approveDir(name, dir)
	}
	sync := func() {
		result, err := folder.Sync(t.Context(), w, w.path("skills"), folder.Options{Settle: time.Millisecond})
		if err != nil || result.Failed > 0 {
			t.Fatal(result, err)
		}
	}
	sync()
	w.revoke("rejected")
	w.revoke("bad")
	sync()
	w.live("docs", "files", "linked", "notes", "pdf", "x")
	w.write("skills/linked/config.json", "saved")

	w.must(folder.Ungate(w.path("skills"), nil))
	w.unchanged("skills", before)
	w.holds("skills/linked/config.json", "saved")
}

func TestAnAgentsOwnFoldersAreLeftAlone(t *testing.T) {
	w := newWorld(t)
	w.gate()
	w.write("skills/.system/maker/SKILL.md", skillMD("maker", "bundled"))
	w.write("skills/synced/pdf/SKILL.md", skillMD("pdf", "bundled"))
	w.approve("synced", "approved")
	w.sync("clash synced")
	w.live(".system/maker", "synced/pdf")

	w.write("skills/.system/SKILL.md", "in disguise")
	w.sync("clash synced", "moved to inbox .system")
}

func TestStateSavedBeforeTheImportStaysTheSkillsOwn(t *testing.T) {
	saved := []string{"config.json", "cache/pages.json", "notes.db", "prod.env", ".last_run", "token", "default_credentials.json"}
	shipped := []string{"SKILL.md", "assets/config.json", "config.example.json", "table.csv"}
	for _, source := range []string{"skills/a", "skills/group/a", "dotfiles/a"} {
		t.Run(source, func(t *testing.T) {
			w, dir := newWorld(t), source
			for _, file := range slices.Concat(saved, shipped) {
				w.write(source+"/"+file, "before")
			}
			w.write(source+"/SKILL.md", skillMD("a", "Keep your settings in config.json."))
			if source == "dotfiles/a" {
				dir = "skills/a"
				w.link(dir, "../dotfiles/a")
			}
			draft := testenv.Must(folder.ReadImport(w.path(dir)))(t)
			var files []string
			for _, f := range draft.Files {
				files = append(files, f.Path)
			}
			if !slices.Equal(files, shipped) || len(draft.LeftOut) != len(saved) {
				t.Fatalf("the draft holds %q, and leaves out %q", files, draft.LeftOut)
			}
			w.gate()
			if digest := w.approveDir("a", dir); digest != draft.Digest() || !folder.Lookup(w.path(dir)).Intact(digest) && dir == "skills/a" {
				t.Fatal("once gated, the original is read differently")
			}
			testenv.Must(folder.Sync(t.Context(), w, w.path("skills"), folder.Options{Settle: time.Millisecond}))(t)
			for _, file := range saved {
				w.append("skills/a/"+file, " and after")
			}
			w.sync()
			for _, file := range saved {
				w.holds("skills/a/"+file, "before and after")
			}
		})
	}
}

func TestACredentialIsNotUploadedByBeingNamedOrCopiedIn(t *testing.T) {
	w := gatedWorld(t)
	credentials := []string{"credentials.json", "id_rsa", ".netrc", "api.key"}
	text := "Sign in with " + strings.Join(credentials, " or ") + "\n"
	w.append("skills/a/SKILL.md", text)
	w.write("skills/b/SKILL.md", skillMD("b", text))
	for _, file := range credentials {
		w.write("skills/a/"+file, "secret")
		w.write("skills/b/"+file, "secret")
	}
	w.sync("edited a", "restored a", "moved to inbox b")
	w.approveDir("a", "inbox/a")
	w.approveDir("b", "inbox/b")
	w.sync("updated a", "installed b")
	for _, name := range []string{"a", "b"} {
		for _, file := range credentials {
			if _, uploaded := w.skills[name].File(file); uploaded {
				t.Errorf("%s of %s was uploaded", file, name)
			}
			w.holds("skills/"+name+"/"+file, "secret")
		}
	}
}

func TestACredentialSavedInTheInboxStaysOutOfAFirstDraft(t *testing.T) {
	w := newWorld(t)
	w.must(folder.Gate(w.path("skills"), folder.DefaultInbox(w.path("skills"))))
	w.write("skills-inbox/a/SKILL.md", skillMD("a", "Sign in with token.json."))
	w.write("skills-inbox/a/token.json", "secret")
	w.approveDir("a", "skills-inbox/a")
	if _, uploaded := w.skills["a"].File("token.json"); uploaded {
		t.Error("the token was uploaded")
	}
	w.sync("installed a")
	w.holds("skills/a/token.json", "secret")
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
	w.write("skills/deep/new/SKILL.md", "first try")
	w.write("skills/deep/new/.env", "KEY=1")
	w.write("skills/deep/new/notes.md", "notes")
	w.write("skills/rejected/SKILL.md", "second try")
	w.write("skills/.skillbus/SKILL.md", "in disguise")
	w.sync("moved to inbox deep/new", "moved to inbox rejected", "moved to inbox .skillbus")
	w.live("a")
	w.holds("inbox/rejected/SKILL.md", "second try")

	// Written again, it is still one working copy, and its secret follows it back.
	w.write("skills/new/SKILL.md", skillMD("new", "again"))
	w.holds(w.sync("moved to inbox new", "moved aside ../inbox/new")["moved aside ../inbox/new"]+"/SKILL.md", "first try")
	w.approveDir("new", "inbox/new")
	w.sync("installed new")
	for file, text := range map[string]string{"SKILL.md": "again", "notes.md": "notes", ".env": "KEY=1"} {
		w.holds("skills/new/"+file, text)
	}

	if inbox, _ := folder.InboxOf(w.path("skills")); inbox != w.path("inbox") {
		t.Errorf("the inbox is %q", inbox)
	}
	w.must(folder.Ungate(w.path("skills"), nil))
	w.write("skills/free/SKILL.md", "free")
	w.sync("ungated free", "moved aside rejected")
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

func TestALinkIntoADependencyIsANewSkill(t *testing.T) {
	w := newWorld(t)
	w.approve("notes", "Take notes.")
	w.sync("installed notes")
	w.gate()
	w.write("skills/notes/node_modules/kit/SKILL.md", skillMD("kit", "Nobody has read this."))
	w.link("skills/kit", "notes/node_modules/kit")
	w.link("skills/alias", "notes")
	w.sync("moved to inbox kit")
	w.live("notes")
	w.holds("inbox/kit/SKILL.md", "Nobody has read this.")
	w.holds("skills/alias/SKILL.md", "Take notes.")
}

func TestAFileInTheWayOfAFolderIsNotDeleted(t *testing.T) {
	w := newWorld(t)
	w.approve("notes", "Take notes.")
	w.sync("installed notes")
	w.gate()
	w.write("inbox/notes", "Ideas for later.")
	w.append("skills/notes/SKILL.md", " Be brief.")
	movedTo := w.sync("moved aside ../inbox/notes", "edited notes", "restored notes")
	w.holds(movedTo["moved aside ../inbox/notes"], "Ideas for later.")

	w.write("skills/todo/SKILL.md", skillMD("todo", "List."))
	w.sync("moved to inbox todo")
	w.write("skills/todo", "Buy milk.")
	w.must(folder.Ungate(w.path("skills"), nil))
	w.holds("skills/todo", "Buy milk.")
	w.holds("inbox/todo/SKILL.md", "List.")
}
