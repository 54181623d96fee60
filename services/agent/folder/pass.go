package folder

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/skillbus/skillbus/pkg/api"
)

// A pass brings the folder into line with one delivery, under the lock.
type pass struct {
	*syncer
	delivery api.Delivery
	record   record
	gate     gate
	failures []error

	wasWaiting map[string]time.Time
	wasSaid    map[string]bool
}

// serverError is a failure to learn what the folder should hold.
type serverError struct{ error }

func (e serverError) Unwrap() error { return e.error }

func (s *syncer) pass(ctx context.Context) (*pass, error) {
	lock, err := s.lock(ctx)
	if err != nil {
		return nil, err
	}
	defer lock.Close()
	if s.tree != nil {
		s.tree.Changed(s.dir) // renews a watch that was lost with the folder's parent
	}
	// Asked under the lock, so that an older answer never undoes a newer one.
	delivery, err := s.server.Delivery(ctx, "")
	if err != nil {
		return nil, serverError{err}
	}
	p := &pass{syncer: s, delivery: delivery, record: s.readRecord(), wasWaiting: s.waiting, wasSaid: s.said}
	s.waiting, s.said = map[string]time.Time{}, map[string]bool{}
	p.gate, err = s.readGate()
	p.check("", s.dir, err)

	p.recover()
	active := p.active()
	p.withdraw(active)
	if err := p.install(ctx, p.outdated(active), active); err != nil {
		return nil, err
	}
	p.takeOver(active)
	p.returnKept(active)
	p.sweep(active)
	return p, errors.Join(p.save(), ctx.Err())
}

// active maps each delivered name to its version.
func (p *pass) active() map[string]version {
	active := map[string]version{}
	for _, d := range p.delivery.Active {
		if isName(d.Name) && d.Digest != "" {
			active[d.Name] = version{Digest: d.Digest}
		} else {
			p.check("", p.dir, fmt.Errorf("the server delivered %q, which is not a skill's name and digest; ask an owner to run skillbus verify", d.Name))
		}
	}
	return active
}

// outdated lists the active skills that are to be written now.
func (p *pass) outdated(active map[string]version) []string {
	names := slices.Sorted(maps.Keys(active))
	sightings := make([]sighting, len(names))
	var readers errgroup.Group
	readers.SetLimit(runtime.GOMAXPROCS(0))
	for i, name := range names {
		readers.Go(func() error {
			sightings[i] = p.sight(name, p.record.Skills[name])
			return nil
		})
	}
	_ = readers.Wait() // a folder that cannot be read has no digest

	p.verified = map[string]sighting{}
	var outdated []string
	for i, name := range names {
		had, want := p.record.Skills[name], active[name].Digest
		switch intact := sightings[i].digest == want && len(p.originalsAt(name)) == 0; {
		case intact:
			p.verified[name] = sightings[i]
			if had.Digest != want {
				p.record.Skills[name] = version{Digest: want, Found: true}
			}
		case had.Digest != want || p.settled(name):
			outdated = append(outdated, name)
		}
	}
	return outdated
}

// withdraw takes out what is no longer active. It needs nothing more from the
// server, and waits for nobody.
func (p *pass) withdraw(active map[string]version) {
	withdrawn := map[string]bool{}
	for _, name := range p.delivery.Withdrawn {
		if _, isActive := active[name]; isName(name) && !isActive {
			withdrawn[name] = true
		}
	}
	for _, path := range slices.Sorted(maps.Keys(p.gate.Originals)) {
		name := p.gate.Originals[path]
		if withdrawn[path] && nameOf(p.path(path)) == path {
			name = path // whatever the gate file says
		}
		if withdrawn[name] {
			p.check(name, p.path(path), p.remove(leaver{name: name, path: path, as: MovedAside}))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.record.Skills)) {
		if _, isActive := active[name]; isActive {
			continue
		}
		l := p.installed(name)
		if !withdrawn[name] {
			// The server no longer knows of it, so this may be the last copy.
			l.wrote, l.as = version{}, MovedAside
		}
		if p.check(name, p.path(name), p.remove(l)) {
			delete(p.record.Skills, name)
		}
	}
	// In a gated folder, the sweep sends a rewritten skill to the inbox.
	for _, name := range slices.Sorted(maps.Keys(withdrawn)) {
		if p.gate.Inbox == "" && isSkill(p.path(name)) {
			p.check(name, p.path(name), p.remove(leaver{name: name, path: name, as: MovedAside}))
		}
	}
}

// sweep deals with the skills that the server did not deliver.
func (p *pass) sweep(active map[string]version) {
	for _, path := range p.otherSkills(active) {
		_, original := p.gate.Originals[path]
		_, leavesWithPlugin := p.waiting[firstPart(path)]
		switch {
		case !exists(p.path(path)), leavesWithPlugin && path != firstPart(path):
		case original || p.gate.Inbox == "":
			p.sayOnce(Change{Kind: Ungated, Path: p.path(path)})
		case p.settled(path):
			p.check("", p.path(path), p.remove(leaver{name: nameOf(p.path(path)), path: path, as: MovedToInbox}))
		}
	}
}

// settled reports whether path may be taken from whoever is writing it.
func (p *pass) settled(path string) bool {
	if _, err := os.ReadDir(p.path(path)); p.tree == nil || err != nil {
		return true
	}
	since := cmp.Or(p.wasWaiting[path], time.Now())
	if _, settled := p.tree.Changed(p.path(path)); settled || time.Since(since) > patience*p.Settle {
		return true
	}
	p.waiting[path] = since
	return false
}

func (p *pass) inbox() string { return cmp.Or(p.Inbox, p.gate.Inbox) }

func (p *pass) save() error {
	err := writeJSON(filepath.Join(p.home, recordFile), p.record)
	if p.gate.Inbox != "" {
		err = errors.Join(err, writeJSON(filepath.Join(p.home, gateFile), p.gate))
	}
	return err
}

// check reports a failure that does not stop the pass, and is true without one.
func (p *pass) check(name, path string, err error) bool {
	p.beat()
	if err != nil {
		p.failures = append(p.failures, fmt.Errorf("%s: %w", path, err))
		p.sayOnce(Change{Kind: Failed, Name: name, Path: path, Err: err})
	}
	return err == nil
}

func (p *pass) sayOnce(c Change) {
	key := string(c.Kind) + c.Path
	if !p.wasSaid[key] {
		p.Report(c)
	}
	p.said[key] = true
}
