package folder_test

import (
	"os"
	"testing"
	"time"

	"github.com/skillbus/skillbus/services/agent/folder"
)

func TestWatchFollowsTheServerAndTheFolder(t *testing.T) {
	w := newWorld(t)
	w.down = true
	next := w.watch(folder.Options{Settle: 100 * time.Millisecond, Inbox: w.path("inbox")})
	next("unreachable")
	w.approve("a", "one")
	w.update(func() { w.down = false })
	next("installed a")
	next("reconnected")

	w.write("skills/mine/SKILL.md", "mine")
	next("ungated mine")
	for _, edit := range []string{"first", "second"} {
		w.append("skills/a/scripts/run.sh", edit+"\n")
		w.holds(next("edited a").MovedTo+"/scripts/run.sh", edit+"\n")
		next("restored a")
	}
	w.must(os.Rename(w.path("skills/a"), w.path("gone")))
	next("restored a")

	w.update(func() { w.down = true })
	next("unreachable")
	w.live("a", "mine")
	w.revoke("a")
	w.update(func() { w.down = false })
	next("removed a")
	next("reconnected")
}

func TestAFolderThatKeepsChangingHoldsUpNoDecision(t *testing.T) {
	w := newWorld(t)
	w.must(folder.Gate(w.path("skills"), w.path("inbox")))
	w.approve("a", "one")
	next := w.watch(folder.Options{Settle: time.Hour})
	next("installed a")
	w.write("skills/new/SKILL.md", "half written")
	w.write("skills/a/SKILL.md", "half edited")
	w.revoke("a")
	next("edited a")
	next("removed a")
	w.approve("b", "one")
	next("installed b")
	w.live("b", "new")
}

func TestAWatchOutlastsAFolderThatIsReplaced(t *testing.T) {
	w := newWorld(t)
	w.approve("a", "one")
	next := w.watch(folder.Options{Settle: 100 * time.Millisecond})
	next("installed a")
	w.write("file", "in the way")
	// In one step, or the watch could restore the folder first.
	w.must(folder.Exchange(w.path("file"), w.path("skills")), os.RemoveAll(w.path("file")))
	next("failed .")
	w.must(os.Remove(w.path("skills")))
	next("restored a")
}
