package folder

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"time"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
)

// A pass brings the folder up to date with one delivery, under the lock.
type pass struct {
	*syncer
	layout
	checkOnly bool
	record    record
	gate      gate
	failures  []error
	// differs names the skills that the pass leaves other than approved.
	differs map[string]bool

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
	p := &pass{syncer: s, layout: l, checkOnly: checkOnly, differs: map[string]bool{}, wasWaiting: s.waiting, wasReported: s.reported}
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
	p.noteError("", l.dir, watchErr)
	if token := s.server.TokenID(); p.record.Token != token {
		p.record.Token, p.record.NoExecutableBit = token, l.lacksExecutableBit()
	}
	if checkOnly {
		p.checkInPlace(ctx, delivery)
	} else {
		p.update(ctx, delivery)
	}
	if err := p.confirm(); err != nil {
		p.noteError("", l.dir, err)
	} else {
		p.remember(delivery.ETag)
		p.pruneVersions(ctx)
	}
	s.upgraded = s.upgraded || p.record.upgraded
	if s.OnHoldings != nil && ctx.Err() == nil {
		s.OnHoldings(p.holdings(delivery))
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
	p.noteError("", p.dir, err)
	p.record.Inbox = p.Inbox
	p.cleanWork()

	active := p.activeByName(delivery)
	p.withdraw(ctx, active, delivery.Withdrawn)
	var decided, others []api.Grant
	for _, grant := range p.resolveClashes(active) {
		e := p.record.Skills[skill.BareName(grant.Name)]
		if e != nil {
			e.Grant = &grant
		}
		if e == nil || e.Digest != grant.Digest || e.Next != "" {
			decided = append(decided, grant)
		} else {
			others = append(others, grant)
		}
	}
	p.install(ctx, decided)
	p.install(ctx, p.changed(others))
	p.retireOriginals()
	p.gateNewSkills()
}

// unwatch must come before a folder is renamed: Windows refuses that while a
// folder inside it is watched.
func (p *pass) unwatch(path string) {
	if p.tree != nil {
		p.tree.Release(path)
	}
}

func (p *pass) inbox() string { return cmp.Or(p.Inbox, p.gate.Inbox) }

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

// noteError reports a failure that does not stop the pass. err may be nil.
func (p *pass) noteError(name, path string, err error) {
	p.heartbeat()
	if err != nil {
		p.failures = append(p.failures, fmt.Errorf("%s: %w", path, err))
		p.reportOnce(Change{Kind: Failed, Name: name, Path: path, Err: err})
	}
}

func (p *pass) reportOnce(c Change) {
	if p.isNews(c) {
		p.Report(c)
	}
}

// isNews notes a lasting state, and is true unless this pass or the last has noted it.
func (p *pass) isNews(c Change) bool {
	key := fmt.Sprint(c.Kind, c.Name, c.Path, c.Files)
	known := p.wasReported[key] || p.reported[key]
	p.reported[key] = true
	return !known
}

// lockedPass is for a change to a folder that needs no delivery.
func lockedPass(ctx context.Context, server Server, dir string, o Options) (_ *pass, unlock func(), err error) {
	s, err := newSyncer(server, dir, o)
	if err != nil {
		return nil, nil, err
	}
	if IsCheckedOnly(dir) {
		return nil, nil, fmt.Errorf("%s: %w", dir, ErrTracked)
	}
	l, err := createLayout(dir)
	if err != nil {
		return nil, nil, err
	}
	lock, err := l.lock(ctx)
	if err != nil {
		return nil, nil, err
	}
	p := &pass{syncer: s, layout: l, record: l.readRecord()}
	p.gate, _ = l.readGate() // a sync reports the error
	return p, func() { _ = lock.Close() }, nil
}
