package folder

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/agent/atomicfile"
	"github.com/skillbus/skillbus/services/agent/fspath"
)

// maxKnown bounds the list of folders that [Known] returns.
const maxKnown = 100

func knownFile() string {
	cache, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(cache, "skillbus", "folders")
}

// Known lists the skills folders that were given to [Remember] and still exist,
// the latest first.
func Known() []string {
	text, _ := os.ReadFile(knownFile()) // there are none yet
	dirs := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
	return slices.DeleteFunc(dirs, func(dir string) bool { return !fspath.Exists(dir) })
}

// Remember notes a skills folder, so that commands can find it without being told.
func Remember(dir string) {
	dir, err := filepath.Abs(dir)
	if err != nil || knownFile() == "" || os.MkdirAll(filepath.Dir(knownFile()), 0o700) != nil {
		return
	}
	dirs := slices.Insert(slices.DeleteFunc(Known(), func(known string) bool { return known == dir }), 0, dir)
	_ = atomicfile.Write(knownFile(), []byte(strings.Join(dirs[:min(len(dirs), maxKnown)], "\n")), 0o600) // a flag can name it
}

// workingCopyLinkedTo returns the working copy that is a link to dir, as to a skill
// among dotfiles, or nil.
func workingCopyLinkedTo(dir string) *workingCopy {
	for _, skills := range Known() {
		link := filepath.Join(DefaultInbox(skills), filepath.Base(dir))
		if isLink(link) && skill.SourceDir(link) == skill.SourceDir(dir) {
			return readWorkingCopy(link)
		}
	}
	return nil
}

// Holds reports whether the skill is installed in dir, is an original there, or
// has a working copy in its inbox.
func Holds(dir, name string) bool {
	l, _, err := findRecorded(dir)
	if err != nil {
		return false
	}
	g, _ := l.readGate() // a sync reports the error
	r := l.readRecord()
	inbox := cmp.Or(r.Inbox, g.Inbox)
	return slices.ContainsFunc(slices.Collect(maps.Values(r.Skills)), func(e *entry) bool { return e.Name == name }) ||
		slices.Contains(slices.Collect(maps.Values(g.Originals)), name) ||
		inbox != "" && isSkill(workingCopyOf(inbox, name).dir)
}

// Paths lists a skills folder with the folders that decide what it holds: its
// state and its inbox.
func Paths(dir string) []string {
	if dir == "" {
		return nil
	}
	paths := []string{dir}
	if l, err := findLayout(dir); err == nil {
		paths = append(paths, l.state)
	}
	if inbox, gated := InboxOf(dir); gated {
		paths = append(paths, inbox)
	}
	return paths
}

// watchLock is shared by every process that watches dir. It is not with the folder's
// state, which may move or not exist yet. It is nil if there is no place for it.
func watchLock(dir string) *flock.Flock {
	config, noConfig := os.UserConfigDir()
	dir, err := fspath.Real(dir)
	if noConfig != nil || err != nil {
		return nil
	}
	return flock.New(filepath.Join(config, "skillbus", "watching", hashOf([]byte(dir))))
}

// MarkWatched makes [IsWatched] true until release is called or the process ends.
func MarkWatched(dir string) (release func()) {
	lock := watchLock(dir)
	if lock == nil || os.MkdirAll(filepath.Dir(lock.Path()), 0o700) != nil || lock.RLock() != nil {
		return func() {}
	}
	return func() { _ = lock.Close() }
}

// IsWatched reports whether a process of this user is keeping dir up to date.
func IsWatched(dir string) bool {
	lock := watchLock(dir)
	if lock == nil || !fspath.Exists(lock.Path()) {
		return false
	}
	defer lock.Close()
	locked, err := lock.TryLock()
	return err == nil && !locked
}
