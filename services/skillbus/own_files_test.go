package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fsnotify/fsnotify"
	gocmp "github.com/google/go-cmp/cmp"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/agent/folder"

	"github.com/skillbus/skillbus/services/internal/testenv"
)

var folderSeeds = flag.Int("folder-seeds", 2, "how many seeds TestPromise10 tries")

// Random edits, saved state, decisions and kills, against the real binary.
func TestPromise10TheUsersFilesAreTheUsers(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs links")
	}
	t.Parallel()
	for seed := range *folderSeeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			u := newFolderUser(t, uint64(seed))
			actions := []func(name string){u.edit, u.edit, u.edit, u.edit, u.saveState, u.saveState, u.plant, u.update, u.update, u.approveDraft, u.revoke}
			for range 30 {
				for range u.random.IntN(3) {
					u.killSync()
					actions[u.random.IntN(len(actions))](u.pick())
				}
				u.sync()
				u.checkFolder()
				testenv.Run(t, u.env, "submit", folder.DefaultInbox(u.skills))
				for range 1 + u.random.IntN(3) {
					actions[u.random.IntN(len(actions))](u.pick())
				}
			}
			u.sync()
			u.checkFolder()
			u.checkNothingIsLostOrLeaked()
			t.Logf("%d edits, and %d syncs killed at work", len(u.edits), u.kills)
		})
	}
}

// folderUser lives in a gated folder. Each thing that it writes has a new mark,
// which starts with EDIT, PRIVATE or PLANTED.
type folderUser struct {
	t            *testing.T
	random       *rand.Rand
	server       *testenv.Server
	home, skills string
	env          []string

	marks, kills int
	edits        []string
	own          map[string]string // the text of each own file, by its path in skills
}

var folderSkills = []string{"plain", "nested", "linked", "files"}

func newFolderUser(t *testing.T, seed uint64) *folderUser {
	u := &folderUser{t: t, random: rand.New(rand.NewPCG(seed, 0)), server: testenv.Serve(t, testenv.Options{}), home: t.TempDir(), own: map[string]string{}}
	u.skills = filepath.Join(u.home, "skills")
	u.env = append(u.server.As(u.server.AgentToken()), "HOME="+u.home, "XDG_CONFIG_HOME=", "XDG_CACHE_HOME=")
	for i, dir := range []string{"skills/plain", "skills/team/Nested", "dotfiles/linked", "dotfiles/files"} {
		name, dir := folderSkills[i], filepath.Join(u.home, dir)
		testenv.Must(0, u.newVersion(name).Write(dir))(t)
		for _, file := range []string{".env", "token"} {
			u.own[filepath.Join(name, file)] = u.write(filepath.Join(dir, file), "PRIVATE", os.O_TRUNC)
		}
	}
	testenv.Must(0, errors.Join(os.Symlink("../dotfiles/linked", filepath.Join(u.skills, "linked")), os.Mkdir(filepath.Join(u.skills, "files"), 0o755)))(t)
	for _, e := range testenv.Must(os.ReadDir(filepath.Join(u.home, "dotfiles/files")))(t) {
		testenv.Must(0, os.Symlink("../../dotfiles/files/"+e.Name(), filepath.Join(u.skills, "files", e.Name())))(t)
	}
	if got := testenv.Run(t, append(slices.Clone(u.env), "SKILLBUS_TOKEN="+testenv.OwnerToken), "import", u.skills, "--yes"); got.Status != 0 {
		t.Fatalf("%+v", got)
	}
	for range 4 {
		u.killSync()
	}
	u.sync()
	u.checkFolder()
	return u
}

func (u *folderUser) pick() string { return folderSkills[u.random.IntN(len(folderSkills))] }

// newVersion has many files, so that a kill often finds it half written.
func (u *folderUser) newVersion(name string) *skill.Bundle {
	u.marks++
	files := []skill.File{{Path: ".gitignore", Data: []byte("token\nprivate*\n")}, {Path: fmt.Sprint("only-in-", u.marks, ".md")}}
	for n := range 12 {
		files = append(files, skill.File{Path: fmt.Sprint("parts/", n, ".md"), Data: fmt.Appendln(nil, "Version", u.marks)})
	}
	return testenv.Skill(name, "", fmt.Sprint("Version ", u.marks, ". Save the theme in config.json."), files...)
}

func (u *folderUser) write(path, kind string, mode int) (mark string) {
	u.marks++
	mark = fmt.Sprintf("%s-%d.\n", kind, u.marks)
	testenv.Must(0, os.MkdirAll(filepath.Dir(path), 0o755))(u.t)
	file := testenv.Must(os.OpenFile(path, os.O_WRONLY|os.O_CREATE|mode, 0o644))(u.t)
	testenv.Must(file.WriteString(mark))(u.t)
	testenv.Must(0, file.Close())(u.t)
	return mark
}

// pathIn returns one of the files in an installed skill, or "" if it is not there.
func (u *folderUser) pathIn(name string, files ...string) string {
	if _, err := os.Stat(filepath.Join(u.skills, name, skill.FileName)); err != nil {
		return ""
	}
	return filepath.Join(u.skills, name, files[u.random.IntN(len(files))])
}

func (u *folderUser) edit(name string) {
	if path := u.pathIn(name, "SKILL.md", "SKILL.md", "parts/3.md", "notes.md", "scripts/new.sh"); path != "" {
		u.edits = append(u.edits, u.write(path, "EDIT", os.O_APPEND))
	}
}

func (u *folderUser) saveState(name string) {
	if path := u.pathIn(name, "config.json", "state/seen.db", ".env", ".env.local", "token", ".SKILL.md.swp"); path != "" {
		u.own[path[len(u.skills)+1:]] = u.write(path, "PRIVATE", os.O_TRUNC)
	}
}

func (u *folderUser) plant(name string) {
	if path := u.pathIn(name, "private.md", "parts/__pycache__/x.cpython-312.pyc", "json.pyc"); path != "" {
		u.write(path, "PLANTED", os.O_TRUNC)
	}
}

func (u *folderUser) update(name string) {
	u.server.Submit(u.server.Owner(), u.newVersion(name))
	u.server.Approve(name)
}

func (u *folderUser) approveDraft(name string) {
	if v := u.show(name).Version; v.Standing == api.Pending && !v.Rollback {
		u.server.Approve(name)
	}
}

func (u *folderUser) revoke(name string) {
	if u.show(name).ActiveDigest != nil {
		u.server.Revoke(name)
	}
}

func (u *folderUser) show(name string) api.Detail {
	return testenv.Must(u.server.Owner().Show(u.t.Context(), name, ""))(u.t)
}

// backdate spares each sync the wait for the folder to settle.
func (u *folderUser) backdate() {
	for _, dir := range []string{u.skills, filepath.Join(u.home, "dotfiles")} {
		_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
			_ = os.Chtimes(path, time.Time{}, time.Unix(1e9, 0))
			return nil
		})
	}
}

func (u *folderUser) sync() {
	u.backdate()
	if got := testenv.Run(u.t, u.env, "sync", u.skills); got.Status != 0 {
		u.t.Fatalf("%+v", got)
	}
}

// killSync kills a sync after it has changed a random number of files.
func (u *folderUser) killSync() {
	u.backdate()
	watcher := testenv.Must(fsnotify.NewWatcher())(u.t)
	defer watcher.Close()
	state := filepath.Join(u.home, ".skills.skillbus")
	for _, dir := range []string{u.skills, state, filepath.Join(state, "work"), filepath.Join(folder.DefaultInbox(u.skills), ".skillbus")} {
		_ = watcher.Add(dir) // it may not exist yet
	}
	cmd := testenv.Command(u.t.Context(), u.t, u.env, "sync", u.skills)
	testenv.Must(0, cmd.Start())(u.t)
	succeeded := make(chan bool, 1)
	go func() { succeeded <- cmd.Wait() == nil }()
	for range 1 + u.random.IntN(1<<u.random.IntN(7)) {
		select {
		case <-watcher.Events:
		case <-succeeded:
			return
		}
	}
	_ = cmd.Process.Kill() // it may just have ended
	if !<-succeeded {
		u.kills++
	}
}

// readTree returns the text of each file under dir, and follows links to files.
func readTree(dir string) map[string]string {
	files := map[string]string{}
	_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
		if text, err := os.ReadFile(path); err == nil {
			files[path[len(dir)+1:]] = string(text)
		}
		return nil
	})
	return files
}

// checkFolder wants the active versions and their own files, and nothing else.
func (u *folderUser) checkFolder() {
	u.t.Helper()
	want := map[string]string{}
	for _, name := range folderSkills {
		active, ok := u.show(name).Active()
		if !ok {
			continue
		}
		for _, f := range testenv.Must(u.server.Owner().Download(u.t.Context(), name, active.Digest))(u.t).Files {
			want[filepath.Join(name, f.Path)] = string(f.Data)
		}
		for path, text := range u.own {
			if strings.HasPrefix(path, name+"/") {
				want[path] = text
			}
		}
	}
	if diff := gocmp.Diff(want, readTree(u.skills)); diff != "" {
		u.t.Fatalf("the folder is not as approved (-want +got):\n%s", diff)
	}
}

func (u *folderUser) checkNothingIsLostOrLeaked() {
	var uploaded strings.Builder
	for _, name := range folderSkills {
		for _, v := range u.show(name).Versions {
			version := testenv.Must(u.server.Owner().Download(u.t.Context(), name, v.Digest))(u.t)
			archive := string(version.Pack())
			if strings.Contains(archive, "PRIVATE") || strings.Contains(archive, "PLANTED") {
				u.t.Errorf("version %d of %s holds a file that was not to be uploaded", v.Number, name)
			}
			if v.Author != "owner" && !strings.Contains(archive, "EDIT") || strings.Count(archive, "parts/") != 12 {
				u.t.Errorf("version %d of %s is a draft that nobody wrote", v.Number, name)
			}
			uploaded.WriteString(archive)
		}
	}
	kept := uploaded.String() + strings.Join(slices.Collect(maps.Values(readTree(u.home))), "")
	for _, mark := range slices.Concat(u.edits, slices.Collect(maps.Values(u.own))) {
		if !strings.Contains(kept, mark) {
			u.t.Errorf("%q is lost", mark)
		}
	}
}

func TestALaptopOnSomeoneElsesServer(t *testing.T) {
	t.Parallel()
	s, home := testenv.Serve(t, testenv.Options{}), t.TempDir()
	skills := filepath.Join(home, "skills")
	env := append(s.As(s.NewToken("laptop", api.Agent, skill.Public)), "HOME="+home, "XDG_CACHE_HOME=")
	s.Activate("shared", "Say hello.")
	s.Wants(0, []string{"share", "shared"})
	testenv.Must(0, folder.Gate(skills, folder.DefaultInbox(skills)))(t)
	sync := testenv.Command(t.Context(), t, env, "sync", "--watch", skills)
	testenv.Must(0, sync.Start())(t)
	awaitFile := func(path string) {
		testenv.Eventually(t, path, func() bool { _, err := os.Stat(filepath.Join(home, path)); return err == nil })
	}
	awaitFile("skills/shared/SKILL.md")
	testenv.Must(0, os.WriteFile(filepath.Join(skills, "shared/config.json"), []byte("saved"), 0o644))(t)

	// By the time that a second skill has settled and moved, the first would have been sent.
	for _, name := range []string{"diary", "later"} {
		testenv.Must(0, testenv.Skill(name, "", "Private.").Write(filepath.Join(skills, name)))(t)
		awaitFile("skills-inbox/" + name)
	}
	if _, err := s.Owner().Show(t.Context(), "diary", ""); api.CodeOf(err) != api.NotFound {
		t.Errorf("a skill was uploaded merely by being saved: %v", err)
	}
	if got := testenv.Run(t, env, "submit", filepath.Join(home, "skills-inbox/diary")); got.Status != 0 {
		t.Errorf("%+v", got)
	}

	s.Wants(0, []string{"token", "revoke", "laptop"})
	if sync.Wait() == nil || len(readTree(skills)) > 0 {
		t.Errorf("with its token revoked, sync left %v", readTree(skills))
	}
	awaitFile(".skills.skillbus/kept/shared/config.json")
}

func TestTheServerLeavesLocalFilesOutOfAnUpload(t *testing.T) {
	t.Parallel()
	s := testenv.Serve(t, testenv.Options{})
	archive := testenv.Skill("notes", "", "Say hello.",
		skill.File{Path: ".gitignore", Data: []byte("token\n")}, skill.File{Path: "token"}, skill.File{Path: ".env.local"}).Pack()
	request := testenv.Must(http.NewRequest(http.MethodPost, s.URL+"/v1/drafts", bytes.NewReader(archive)))(t)
	request.Header = http.Header{"Authorization": {"Bearer " + s.AgentToken()}, "Content-Type": {"application/x-tar"}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	var receipt api.Receipt
	testenv.Must(0, json.NewDecoder(response.Body).Decode(&receipt))(t)
	stored := testenv.Must(s.Owner().Download(t.Context(), "notes", receipt.Digest))(t)
	if !slices.Equal(receipt.LeftOut, []string{".env.local", "token"}) || len(stored.Files) != 2 {
		t.Errorf("left out %q, and stored %d files", receipt.LeftOut, len(stored.Files))
	}
}
