package folder

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
)

// A folder that never stops changing is dealt with after this many settling
// times, or it could stay live for ever. Edits add up, so taking them early does
// no harm, but a new skill may be a clone in progress.
const (
	maxEditWait     = 3
	maxNewSkillWait = 30
)

// A pass brings the folder up to date with one delivery, under the lock.
type pass struct {
	*syncer
	layout
	checkOnly bool
	record    record
	gate      gate
	failures  []error

	wasWaiting  map[string]time.Time
	wasReported map[string]bool
}

// serverError is a failure to learn what the folder should hold.
type serverError struct{ error }

func (e serverError) Unwrap() error { return e.error }

func (s *syncer) runPass(ctx context.Context) (*pass, error) {
	l, checkOnly, err := openLayout(s.path)
	if err != nil {
		return nil, err
	}
	lock, err := l.lock(ctx)
	if err != nil {
		return nil, err
	}
	defer lock.Close()
	p := &pass{syncer: s, layout: l, checkOnly: checkOnly, wasWaiting: s.waiting, wasReported: s.reported}
	watchErr := s.watchTree(l.dir)

	delivery, err := p.load(ctx)
	if api.CodeOf(err) == api.Unauthenticated {
		p.withdrawAll(ctx)
	} else if api.IsHeld(err) {
		_ = os.Remove(l.confirmedFile()) // it may never have been confirmed
	}
	if err != nil {
		return nil, serverError{err}
	}
	s.waiting, s.reported = map[string]time.Time{}, map[string]bool{}
	p.check("", l.dir, watchErr)
	if token := s.server.TokenID(); p.record.Token != token {
		p.record.Token, p.record.NoExecutableBit = token, l.lacksExecutableBit()
	}
	if checkOnly {
		p.checkInPlace(ctx, delivery)
	} else {
		p.update(ctx, delivery)
	}
	if p.check("", l.dir, p.confirm()) {
		p.remember(delivery.ETag)
		p.pruneVersions(ctx)
	}
	return p, ctx.Err()
}

// load reads the record and returns the delivery. It asks under the lock, so that
// an older answer never undoes a newer one. If no other process has changed the
// record, and the poll's answer follows the last pass's, both are at hand.
func (p *pass) load(ctx context.Context) (api.Delivery, error) {
	last, polled := p.last, p.polled.Swap(nil)
	p.last = nil
	file, _ := os.ReadFile(p.recordFile()) // there may be none
	if last == nil || last.layout != p.layout || !bytes.Equal(file, last.file) {
		p.record = p.readRecord()
	} else if p.record = last.record; polled != nil && polled.after == last.etag && p.record.Scope == "" {
		return polled.Delivery, nil
	}
	return p.server.ProjectDelivery(ctx, p.record.Scope, "")
}

// lastPass is the record as a pass saved it, and the delivery that it reflects.
type lastPass struct {
	layout layout
	record record
	file   []byte
	etag   string
}

func (p *pass) remember(etag string) {
	if file, err := os.ReadFile(p.recordFile()); err == nil {
		p.last = &lastPass{layout: p.layout, record: p.record, file: file, etag: etag}
	}
}

// update acts on the server's decisions first, since someone waits for those.
func (p *pass) update(ctx context.Context, delivery api.Delivery) {
	var err error
	p.gate, err = p.readGate()
	p.check("", p.dir, err)
	p.record.Inbox = p.Inbox
	p.cleanWork()

	active := p.activeByName(delivery)
	p.withdraw(ctx, active, delivery.Withdrawn)
	var decided, others []api.Grant
	for _, d := range p.resolveClashes(active) {
		e := p.record.Skills[bareName(d.Name)]
		if e != nil {
			e.Grant = &d
		}
		if e == nil || e.Digest != d.Digest || e.Next != "" {
			decided = append(decided, d)
		} else {
			others = append(others, d)
		}
	}
	p.install(ctx, decided)
	p.install(ctx, p.changed(others))
	p.retireOriginals()
	p.gateNewSkills()
}

func (p *pass) activeByName(delivery api.Delivery) map[string]api.Grant {
	active := make(map[string]api.Grant, len(delivery.Active))
	for i, d := range delivery.Active {
		if isName(d.Name) && d.Digest != "" {
			// An older server sends no grants, and nothing is then allowed without it.
			var grant api.Grant
			if i < len(delivery.Grants) {
				grant = delivery.Grants[i]
			}
			grant.Name, grant.Digest = d.Name, d.Digest
			active[d.Name] = grant
		} else {
			p.check("", p.dir, fmt.Errorf("the server delivered %q, which is not a skill's name and digest; ask an owner to run skillbus verify", d.Name))
		}
	}
	return active
}

// resolveClashes picks one skill for each folder name, and reports the others.
// The skill that is there keeps it. A free name goes to the skill that an original
// was imported as, or else to the one without a scope.
func (p *pass) resolveClashes(active map[string]api.Grant) (picked []api.Grant) {
	holders := map[string]string{}
	names := slices.Sorted(maps.Keys(active))
	for _, name := range names {
		if bare := bareName(name); holders[bare] == "" || name == bare {
			holders[bare] = name
		}
	}
	for _, path := range slices.Sorted(maps.Keys(p.gate.Originals)) {
		name := p.gate.Originals[path]
		if _, isActive := active[name]; isActive || path == bareName(name) {
			holders[bareName(name)] = name
		}
	}
	for folder, e := range p.record.Skills {
		holders[folder] = e.Name
	}
	for _, name := range names {
		d, bare := active[name], bareName(name)
		// An original that is this very version is no other skill.
		isOriginal := p.record.Skills[bare] == nil && p.gate.Digests[bare] == d.Digest && active[holders[bare]].Name == ""
		if isOriginal {
			holders[bare], p.gate.Originals[bare] = name, name
		}
		if holders[bare] == name && (p.record.Skills[bare] != nil || !IsAgentFolder(p.join(bare))) {
			picked = append(picked, d)
		} else {
			p.reportOnce(Change{Kind: Clash, Name: name, Path: p.join(bare)})
		}
	}
	return picked
}

// changed returns the installed skills that need work and have settled.
func (p *pass) changed(installed []api.Grant) (due []api.Grant) {
	needsWork := make([]bool, len(installed))
	changedAt := make([]time.Time, len(installed))
	var readers errgroup.Group
	readers.SetLimit(runtime.GOMAXPROCS(0))
	for i, d := range installed {
		folder := bareName(d.Name)
		if p.tree != nil {
			changedAt[i], _ = p.tree.Changed(p.join(folder))
			if at, wasClean := p.clean[folder]; wasClean && at.Equal(changedAt[i]) {
				continue
			}
		}
		p.beat()
		readers.Go(func() error {
			needsWork[i] = p.inspect(folder)
			return nil
		})
	}
	_ = readers.Wait() // a folder that cannot be read needs work
	for i, d := range installed {
		if folder := bareName(d.Name); !needsWork[i] {
			p.clean[folder] = changedAt[i]
		} else if p.hasSettled(folder, maxEditWait) {
			due = append(due, d)
		}
	}
	return due
}

// inspect reports whether an installed skill needs work. It changes only that
// skill's entry and bytecode cache.
func (p *pass) inspect(folder string) (needsWork bool) {
	e, dir := p.record.Skills[folder], p.join(folder)
	version := p.storedVersion(e.Name, e.Digest)
	if version == nil || e.Found || !isFolder(dir) {
		return true
	}
	c, err := p.record.baseline(e, version).Compare(dir)
	if err != nil || removeBytecode(dir, c, nil) != nil || !isApproved(c) {
		return true
	}
	e.Local = ignoredFiles(c)
	maps.DeleteFunc(e.Open, func(file string, _ editorSave) bool { return swapTime(filepath.Join(dir, file)).IsZero() })
	return false
}

func (r record) baseline(e *entry, version *skill.Bundle) skill.Baseline {
	return skill.Baseline{Version: version, Exclude: e.Local, NoExecutableBit: r.NoExecutableBit}
}

// isApproved reports whether a folder holds nothing unapproved that could be
// loaded, once its bytecode cache is deleted.
func isApproved(c *skill.Comparison) bool { return len(unapprovedFiles(c)) == 0 }

func unapprovedFiles(c *skill.Comparison) (files []string) {
	for _, e := range c.Edits {
		files = append(files, e.Path)
	}
	return slices.Concat(files, c.Hidden, slices.DeleteFunc(slices.Clone(c.Bytecode), isCached))
}

// ignoredFiles lists the files that are local only because git ignores them.
func ignoredFiles(c *skill.Comparison) []string {
	return slices.DeleteFunc(slices.Clone(c.Local), func(file string) bool { return new(skill.Bundle).IsLocal(skill.File{Path: file}) })
}

// hasSettled reports whether path may be taken from whoever is writing it.
func (p *pass) hasSettled(path string, maxWait time.Duration) bool {
	if _, err := os.ReadDir(p.join(path)); p.tree == nil || err != nil {
		return true
	}
	since := cmp.Or(p.wasWaiting[path], time.Now())
	if _, settled := p.tree.Changed(p.join(path)); settled || time.Since(since) > maxWait*p.Settle {
		return true
	}
	p.waiting[path] = since
	return false
}

// unwatch must come before a folder is renamed: Windows refuses that while a
// folder inside it is watched.
func (p *pass) unwatch(path string) {
	if p.tree != nil {
		p.tree.Release(path)
	}
}

func (p *pass) inbox() string { return cmp.Or(p.Inbox, p.gate.Inbox) }

func (p *pass) saveGate() error {
	if p.gate.Inbox == "" {
		return nil
	}
	return writeJSON(p.gateFile(), p.gate)
}

func (p *pass) save() error { return cmp.Or(p.saveGate(), writeJSON(p.recordFile(), p.record)) }

// confirm saves the record and notes the time. A record that could not be saved
// may hold a grant that has ended, so it then counts as never confirmed.
func (p *pass) confirm() error {
	if err := p.save(); err != nil {
		_ = os.Remove(p.confirmedFile()) // this works on a full disk
		return err
	}
	if now := time.Now(); os.Chtimes(p.confirmedFile(), now, now) == nil {
		return nil
	}
	return os.WriteFile(p.confirmedFile(), nil, 0o644)
}

func (p *pass) result() Result {
	r := Result{Failed: len(p.failures), CheckedOnly: p.checkOnly}
	for _, e := range p.record.Skills {
		if e.Grant != nil && e.Grant.Digest == e.Digest {
			r.Active++
		}
	}
	return r
}

// check reports a failure that does not stop the pass, and is true without one.
func (p *pass) check(name, path string, err error) bool {
	p.beat()
	if err != nil {
		p.failures = append(p.failures, fmt.Errorf("%s: %w", path, err))
		p.reportOnce(Change{Kind: Failed, Name: name, Path: path, Err: err})
	}
	return err == nil
}

func (p *pass) reportOnce(c Change) {
	key := fmt.Sprint(c.Kind, c.Name, c.Path, c.Files)
	if !p.wasReported[key] && !p.reported[key] {
		p.Report(c)
	}
	if p.reported == nil {
		p.reported = map[string]bool{}
	}
	p.reported[key] = true
}
