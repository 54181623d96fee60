package folder_test

import (
	"os"
	"runtime"
	"testing"
	"time"

	"github.com/skillbus/skillbus/services/agent/folder"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

// gatedWorld has the skill a installed in a gated folder.
func gatedWorld(t *testing.T) *world {
	w := newWorld(t)
	w.gate()
	w.approve("a", "Save the theme in config.json.\n")
	w.sync("installed a")
	return w
}

func TestEditsAddUpInOneWorkingCopy(t *testing.T) {
	w := gatedWorld(t)
	w.write("skills/a/config.json", "private")
	for _, line := range []string{"line 1\n", "line 2\n", "See table.csv.\n"} {
		w.append("skills/a/SKILL.md", line)
		w.append("skills/a/notes.md", line)
		w.write("skills/a/table.csv", "1,2")
		w.sync("edited a", "restored a")
		w.holds("skills/a/SKILL.md", "config.json.\n")
	}
	w.must(os.Remove(w.path("skills/a/scripts/run.sh")))
	w.sync("edited a", "restored a")
	w.lacks("inbox/a/config.json", "inbox/a/scripts", "inbox/a-2", "skills/a/table.csv")

	w.approveDir("a", "inbox/a")
	w.sync("updated a")
	for _, file := range []string{"SKILL.md", "notes.md"} {
		w.holds("skills/a/"+file, "line 1\nline 2\nSee table.csv.\n")
	}
	w.holds("skills/a/table.csv", "1,2")
	w.holds("skills/a/config.json", "private")
	w.lacks("skills/a/scripts")

	// The second time round, the working copy first takes in another's update.
	w.approve("a", "Upstream.\n")
	w.sync("updated a")
	w.append("skills/a/SKILL.md", "line 3\n")
	w.sync("edited a", "restored a")
	w.holds("inbox/a/SKILL.md", "---\nUpstream.\nline 3\n")
}

func TestAnEditorThatHoldsTheFileOpenGoesOnFromItsLastSave(t *testing.T) {
	w := gatedWorld(t)
	approved := skillMD("a", "Save the theme in config.json.\n")
	w.append("skills/a/SKILL.md", "An earlier edit.\n")
	w.sync("edited a", "restored a")
	for n, buffer := range []string{"Say helo to everyone.\n", "Say hello to everyone.\n"} {
		w.write("skills/a/SKILL.md", approved+buffer)
		w.write("skills/a/.SKILL.md.swp", "swap")
		w.must(os.Chtimes(w.path("skills/a/.SKILL.md.swp"), time.Time{}, time.Unix(int64(n+1), 0)))
		w.sync("edited a", "restored a")
	}
	w.holds("inbox/a/SKILL.md", approved+"An earlier edit.\nSay hello to everyone.\n")
}

func TestAWriteThroughAnOpenDescriptorIsNotLost(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("an open file cannot be replaced")
	}
	w := gatedWorld(t)
	file := testenv.Must(os.OpenFile(w.path("skills/a/SKILL.md"), os.O_WRONLY|os.O_APPEND, 0))(t)
	defer file.Close()
	testenv.Must(file.WriteString("one\n"))(t)
	w.sync("edited a", "restored a")
	testenv.Must(file.WriteString("two\n"))(t)
	w.holds("inbox/a/SKILL.md", "one\ntwo\n")
	w.holds("skills/a/SKILL.md", "config.json.\n")
}

func TestAnEditThatOverridesAnotherLeavesThatAside(t *testing.T) {
	w := gatedWorld(t)
	w.write("skills/a/SKILL.md", skillMD("a", "First.\n"))
	w.sync("edited a", "restored a")
	w.write("skills/a/SKILL.md", skillMD("a", "Second.\n"))
	w.holds(w.sync("edited a", "restored a", "moved aside ../inbox/a")["moved aside ../inbox/a"]+"/SKILL.md", "First.\n")
	w.holds("inbox/a/SKILL.md", "---\nSecond.\n")
}

func TestDotfilesStayTheWorkingCopy(t *testing.T) {
	for name, link := range map[string]func(*world){
		"by folder": func(w *world) { w.link("skills/a", "../dotfiles/a") },
		"file by file": func(w *world) {
			w.link("skills/a/SKILL.md", "../../dotfiles/a/SKILL.md")
			w.link("skills/a/notes.md", "../../dotfiles/a/notes.md")
		},
		"with a file of its own": func(w *world) {
			w.link("skills/a/SKILL.md", "../../dotfiles/a/SKILL.md")
			w.write("skills/a/notes.md", "other notes")
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.write("dotfiles/a/SKILL.md", skillMD("a", "One.\n"))
			w.write("dotfiles/a/notes.md", "notes")
			w.write("dotfiles/.gitignore", "token\n")
			w.write("dotfiles/a/token", "secret")
			w.commit("dotfiles")
			link(w)
			w.gate()
			digest := w.approveDir("a", "skills/a")
			w.sync("linked a", "installed a")
			w.sync()
			if status := w.git("dotfiles", "status", "--short"); status != "" || testenv.Must(folder.ReadDraft(w.path("inbox/a")))(t).Digest() != digest {
				t.Fatalf("the working copy differs from what was approved: %s", status)
			}

			w.append("dotfiles/a/SKILL.md", "Two.\n")
			w.holds("skills/a/SKILL.md", "One.\n")
			w.append("skills/a/SKILL.md", "Three.\n")
			w.sync("edited a", "restored a")
			w.holds("dotfiles/a/SKILL.md", "One.\nTwo.\nThree.\n")
			w.approveDir("a", "inbox/a")
			w.sync("updated a")
			w.holds("skills/a/SKILL.md", "One.\nTwo.\nThree.\n")
		})
	}
}

func TestSubmittingDotfilesByTheirOwnPathUploadsNoState(t *testing.T) {
	w := newWorld(t)
	t.Setenv("XDG_CACHE_HOME", w.path("home"))
	w.write("dotfiles/a/SKILL.md", skillMD("a", "One.\n"))
	w.write("dotfiles/a/state.json", "saved")
	w.link("skills/a", "../dotfiles/a")
	w.must(folder.Gate(w.path("skills"), folder.DefaultInbox(w.path("skills"))))
	folder.Remember(w.path("skills"))
	w.approveDir("a", "skills/a")
	w.sync("linked a", "installed a")
	w.append("dotfiles/a/SKILL.md", "Two.\n")
	if draft := testenv.Must(folder.ReadDraft(w.path("dotfiles/a")))(t); len(draft.Files) != 1 {
		t.Errorf("the draft has %d files, and leaves out %q", len(draft.Files), draft.LeftOut)
	}
}

func TestACloneKeepsItsGitAndWhatItPullsIsAnEdit(t *testing.T) {
	w := newWorld(t)
	w.write("upstream/SKILL.md", skillMD("a", "One.\n"))
	w.commit("upstream")
	w.git(".", "clone", "upstream", "skills/a")
	w.gate()
	w.approveDir("a", "skills/a")
	w.sync("taken over a", "installed a")

	w.write("upstream/table.json", "[]")
	w.commit("upstream")
	w.git("skills/a", "pull")
	w.sync("edited a", "restored a")
	w.approveDir("a", "inbox/a")
	w.sync("updated a")
	if status := w.git("skills/a", "status", "--short"); status != "" {
		t.Error(status)
	}
}

func TestAnApprovedFileThatIsThenIgnoredBecomesTheSkillsOwn(t *testing.T) {
	w := gatedWorld(t)
	w.approve("a", "text", "state.json", "imported")
	w.sync("updated a")
	w.write("skills/a/.gitignore", "state.json\n")
	w.sync("edited a", "restored a")
	w.approveDir("a", "inbox/a")
	w.sync("updated a")
	w.holds("skills/a/state.json", "imported")
	w.write("skills/a/state.json", "saved")
	w.sync()
	w.holds("skills/a/state.json", "saved")
}

func TestWhatACheckoutIgnoredStaysOutOfANewSkillsDraft(t *testing.T) {
	w := newWorld(t)
	w.write(".gitignore", "/skills/*/login.txt\n")
	w.git(".", "init")
	w.gate()
	w.write("skills/a/SKILL.md", skillMD("a", "text"))
	w.write("skills/a/login.txt", "secret")
	w.sync("moved to inbox a")
	if draft := testenv.Must(folder.ReadDraft(w.path("inbox/a")))(t); len(draft.Files) != 1 {
		t.Errorf("the draft has %d files", len(draft.Files))
	}
	w.approveDir("a", "inbox/a")
	w.sync("installed a")
	w.sync()
	w.holds("skills/a/login.txt", "secret")

	// This one becomes a draft only once it is mended in the inbox.
	w.write("skills/b/SKILL.md", skillMD("b", "text"))
	w.write("skills/b/login.txt", "secret")
	w.link("skills/b/broken", "nowhere")
	w.sync("moved to inbox b")
	w.must(os.Remove(w.path("inbox/b/broken")))
	if draft := testenv.Must(folder.ReadDraft(w.path("inbox/b")))(t); len(draft.Files) != 1 {
		t.Errorf("the mended draft has %d files", len(draft.Files))
	}
}
