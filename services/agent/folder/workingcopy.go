package folder

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/agent/atomicfile"
	"github.com/skillbus/skillbus/services/agent/fspath"
)

// workingCopy is the one folder in which a skill's edits add up. It is in the
// inbox, or a link there leads to it. Its state is in the inbox too:
//
//	.skillbus/NAME.json       its copyState
//	.skillbus/NAME.tar        the version that it began from
//	.skillbus/NAME.submitted  the digests that it last submitted
type workingCopy struct {
	dir string
	copyState
	base *skill.Bundle // nil if it has none
}

type copyState struct {
	Name string `json:"name,omitempty"` // the skill's, in full
	Base string `json:"base,omitempty"`
	// Include and Exclude are those of [skill.Baseline].
	Include []string `json:"include,omitempty"`
	Exclude []string `json:"exclude,omitempty"`
}

func readWorkingCopy(dir string) *workingCopy {
	w := &workingCopy{dir: dir}
	w.copyState, _ = readJSON[copyState](w.stateFile(".json")) // any folder may be a working copy
	if w.Base != "" {
		w.base = readVersion(w.stateFile(".tar"), w.Base)
	}
	return w
}

// workingCopyOf returns the working copy of a skill, which may not exist yet. It
// has the bare name, unless another skill's has that.
func workingCopyOf(inbox, name string) *workingCopy {
	if scoped := filepath.Join(inbox, fileName(name)); name != skill.BareName(name) && fspath.Exists(scoped) {
		return readWorkingCopy(scoped)
	}
	w := readWorkingCopy(filepath.Join(inbox, skill.BareName(name)))
	if !isSkill(w.dir) {
		return w
	}
	if found, _ := identify(w.dir); w.Name != "" && w.Name != name || found != "" && found != skill.BareName(name) {
		scope, bare := skill.SplitName(name)
		return readWorkingCopy(filepath.Join(inbox, scope+"+"+bare))
	}
	return w
}

func (w *workingCopy) stateFile(ext string) string {
	return filepath.Join(filepath.Dir(w.dir), stateName, filepath.Base(w.dir)+ext)
}

// isLinked reports whether the files are the user's own, as in a dotfiles repository.
func (w *workingCopy) isLinked() bool {
	return isLink(w.dir) || isLink(filepath.Join(w.dir, skill.FileName))
}

func (w *workingCopy) baseline() skill.Baseline {
	return skill.Baseline{Version: w.base, Include: w.Include, Exclude: w.Exclude, NoExecutableBit: w.base != nil && runtime.GOOS == "windows"}
}

// digest is "" if the copy cannot be read.
func (w *workingCopy) digest() string {
	bundle, err := w.baseline().Read(w.dir)
	if err != nil {
		return ""
	}
	return bundle.Digest()
}

func (w *workingCopy) include(file string) {
	if !slices.Contains(w.Include, file) {
		w.Include = append(w.Include, file)
	}
}

func (w *workingCopy) save() error {
	if err := makeStateFolder(filepath.Dir(w.stateFile(""))); err != nil {
		return err
	}
	return writeJSON(w.stateFile(".json"), w.copyState)
}

func (w *workingCopy) setBase(name string, version *skill.Bundle) error {
	if err := makeStateFolder(filepath.Dir(w.stateFile(""))); err != nil {
		return err
	}
	if err := atomicfile.Write(w.stateFile(".tar"), version.Pack(), 0o644); err != nil {
		return err
	}
	w.Name, w.Base, w.base = name, version.Digest(), version
	return w.save()
}

// submitted lists the digests that the copy may have waiting, the latest first.
func (w *workingCopy) submitted() []string {
	text, _ := os.ReadFile(w.stateFile(".submitted")) // it has submitted nothing
	return strings.Fields(string(text))
}

func (w *workingCopy) setSubmitted(digests ...string) error {
	return atomicfile.Write(w.stateFile(".submitted"), []byte(strings.Join(digests, "\n")), 0o644)
}

// openWorkingCopy returns a skill's working copy, and makes one from version if
// there is none. One that holds a draft that was turned down is started afresh.
func (p *pass) openWorkingCopy(ctx context.Context, name string, version *skill.Bundle) (*workingCopy, error) {
	inbox, err := resolveInbox(p.dir, p.inbox())
	if err != nil {
		return nil, err
	}
	w := workingCopyOf(inbox, name)
	if !isSkill(w.dir) {
		return w, p.startWorkingCopy(w, name, version)
	}
	digest, standing := w.digest(), api.Standing("")
	if digest != "" && digest != w.Base {
		detail, _ := p.server.ShowRecent(ctx, name, digest) // it may never have been submitted
		standing = detail.Version.Standing
	}
	// The first release left a folder in the inbox for every edit.
	isStale := w.base == nil && (standing == api.Replaced || standing == api.Superseded)
	isRefused := standing == api.TurnedDown || standing == api.Revoked || standing == api.Erased
	if (isStale || isRefused) && !w.isLinked() && !fspath.Exists(filepath.Join(w.dir, ".git")) {
		return w, p.startWorkingCopy(w, name, version)
	}
	if w.base == nil || digest == version.Digest() && w.Base != digest {
		err = w.setBase(name, version)
	}
	if err == nil && standing == api.Pending {
		err = w.setSubmitted(digest)
	}
	return w, err
}

func (p *pass) startWorkingCopy(w *workingCopy, name string, version *skill.Bundle) error {
	if !clearIfEmpty(w.dir) {
		if _, err := p.setAside(name, w.dir); err != nil {
			return err
		}
	}
	w.copyState = copyState{}
	return w.create(name, version)
}

// create writes SKILL.md last, so that a copy is either whole or no skill.
func (w *workingCopy) create(name string, version *skill.Bundle) error {
	if err := w.setBase(name, version); err != nil {
		return err
	}
	files := skillFileLast(version.WithoutLocalFiles().Files)
	rest := skill.Bundle{Files: files[:len(files)-1]}
	if err := rest.Write(w.dir); err != nil {
		return err
	}
	return w.writeFile(files[len(files)-1])
}

// advanceWorkingCopy lets a working copy whose draft was approved go on from that
// version. At the first install, the skill also gets the copy's own files.
func (p *pass) advanceWorkingCopy(e *entry, version *skill.Bundle) error {
	if p.inbox() == "" {
		return nil
	}
	w := workingCopyOf(p.inbox(), e.Name)
	if !isSkill(w.dir) {
		return nil
	}
	isNew, digest := e.Digest == "", version.Digest()
	if w.Base != digest && (isNew && w.base == nil || slices.Contains(w.submitted(), digest) || w.digest() == digest) {
		if err := w.setBase(e.Name, version); err != nil {
			return err
		}
	}
	if slices.Equal(w.submitted(), []string{digest}) {
		_ = w.setSubmitted() // it would only be tried in vain
	}
	if !isNew {
		return nil
	}
	p.gate.Moves = slices.DeleteFunc(p.gate.Moves, func(m gateMove) bool { return m.To == w.dir && m.Link == "" })
	c, err := w.baseline().Compare(w.dir)
	if err != nil {
		return err
	}
	e.Local = slices.Concat(e.Local, ignoredFiles(c))
	own := slices.DeleteFunc(slices.Concat(c.Data, c.Local), func(file string) bool { return filepath.Base(file) == ".git" })
	return addFiles(p.join(skill.BareName(e.Name)), w.dir, own, func(from, to string) error {
		from, err := filepath.EvalSymlinks(from)
		if err != nil || !w.isLinked() && os.Link(from, to) == nil {
			return ignoreMissing(err)
		}
		return os.Symlink(from, to)
	})
}

// writeFile writes through a link, so that a dotfile stays one.
func (w *workingCopy) writeFile(f skill.File) error {
	path := filepath.Join(w.dir, f.Path)
	if target, err := filepath.EvalSymlinks(path); err == nil && fspath.Within(target, skill.SourceDir(w.dir)) {
		path = target
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return atomicfile.Write(path, f.Data, modeOf(f))
}

// linkFile makes file a hard link to path.
func (w *workingCopy) linkFile(path, file string) error {
	to := filepath.Join(w.dir, file)
	if w.isLinked() || isLink(to) {
		return errors.ErrUnsupported
	}
	temp := w.stateFile(".link")
	_ = os.Remove(temp) // left by a crash, if it is there
	defer os.Remove(temp)
	if err := cmp.Or(makeParents(w.dir, file), os.Link(path, temp)); err != nil {
		return err
	}
	return os.Rename(temp, to)
}

func (w *workingCopy) removeFile(file string) error {
	defer removeEmptyParents(w.dir, file)
	return ignoreMissing(os.Remove(filepath.Join(w.dir, file)))
}
