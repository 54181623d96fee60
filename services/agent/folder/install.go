package folder

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"golang.org/x/sync/errgroup"
)

const parallelDownloads = 8

// A job is a folder under work/, named after its skill. What the slot holds
// tells [pass.recover] what may be thrown away.
const (
	slotDraft = "new"  // only ever the installer's own bytes
	slotSwap  = "swap" // the new version before the swap, and the old one after
	slotOld   = "old"  // taken out of the skills folder
)

// install downloads in parallel, and swaps in one skill at a time.
func (p *pass) install(ctx context.Context, names []string, active map[string]version) error {
	if len(names) == 0 {
		return nil
	}
	p.record.Coming = map[string]version{}
	for _, name := range names {
		p.record.Coming[name] = active[name]
	}
	if err := p.save(); err != nil {
		return err
	}
	var turn sync.Mutex
	var downloads errgroup.Group
	downloads.SetLimit(parallelDownloads)
	for _, name := range names {
		downloads.Go(func() error {
			job := filepath.Join(p.work(), name)
			v, err := p.stage(ctx, job, name, active[name].Digest)
			turn.Lock()
			defer turn.Unlock()
			if err == nil {
				err = p.swapIn(job, name, v)
			}
			if ctx.Err() == nil {
				p.check(name, p.path(name), err)
			}
			return nil
		})
	}
	_ = downloads.Wait() // each failure has been reported
	p.recover()
	return nil
}

// stage writes a version into the job's swap slot.
func (p *pass) stage(ctx context.Context, job, name, digest string) (version, error) {
	v := version{Digest: digest}
	if err := ctx.Err(); err != nil {
		return v, err
	}
	bundle, err := p.server.Download(ctx, name, digest)
	if err != nil {
		return v, err
	}
	if err := os.Mkdir(job, 0o755); err != nil {
		return v, err
	}
	draft := filepath.Join(job, slotDraft)
	if err := bundle.Write(draft); err != nil {
		return v, err
	}
	if !v.isAt(draft) {
		executable := []string{}
		for _, file := range bundle.Files {
			if file.Executable {
				executable = append(executable, file.Path)
			}
		}
		if v.Executable = &executable; !v.isAt(draft) {
			return v, fmt.Errorf("the files as written do not have digest %s; ask an owner to run skillbus verify", digest)
		}
	}
	return v, os.Rename(draft, filepath.Join(job, slotSwap))
}

func (p *pass) swapIn(job, name string, v version) error {
	old, err := p.makeWay(name)
	if err != nil {
		return err
	}
	replaced, err := swap(job, p.path(name))
	if err != nil {
		return err
	}
	had := p.record.Skills[name].Digest
	p.record.Skills[name] = v
	delete(p.record.Coming, name)
	if replaced != "" {
		delete(p.gate.Originals, old.path)
		_, err = p.retire(old, replaced)
	}
	err = errors.Join(err, p.restoreKept(name))
	_ = os.Remove(job) // if anything is left in it, recovery will see to that
	kind := Updated
	switch had {
	case "":
		kind = Installed
	case v.Digest:
		kind = Restored
	}
	p.Report(Change{Kind: kind, Name: name, Digest: v.Digest, Path: p.path(name)})
	return err
}

// swap puts the job's swap slot at path, and returns where whatever was at path
// is now, or "".
func swap(job, path string) (replaced string, err error) {
	staged, old := filepath.Join(job, slotSwap), filepath.Join(job, slotOld)
	if !exists(path) {
		return "", os.Rename(staged, path)
	}
	if exchange(staged, path) == nil {
		return staged, nil
	}
	// Not every system or file system can exchange.
	if err := os.Rename(path, old); err != nil {
		return "", err
	}
	if err := os.Rename(staged, path); err != nil {
		return "", errors.Join(err, os.Rename(old, path))
	}
	return old, nil
}

// recover finishes the jobs that a crash or a failure left behind.
func (p *pass) recover() {
	jobs, _ := os.ReadDir(p.work()) // every write will report the fault
	for _, job := range jobs {
		dir := filepath.Join(p.work(), job.Name())
		if job.IsDir() {
			p.check("", dir, p.finish(dir))
		}
	}
	for name, v := range p.record.Coming {
		if len(p.originalsAt(name)) == 0 && v.isAt(p.path(name)) {
			p.record.Skills[name] = v
		}
	}
	p.record.Coming = nil
}

func (p *pass) finish(job string) error {
	name := filepath.Base(job)
	if err := os.RemoveAll(filepath.Join(job, slotDraft)); err != nil {
		return err
	}
	for _, slot := range []string{slotSwap, slotOld} {
		left := filepath.Join(job, slot)
		if !exists(left) {
			continue
		}
		l := leaver{name: name, path: name, as: MovedAside}
		if isName(name) {
			l = p.installed(name)
		}
		if coming := p.record.Coming[name]; slot == slotSwap && coming.isAt(left) && len(p.originalsAt(name)) == 0 {
			l.wrote = coming
		}
		if _, err := p.retire(l, left); err != nil {
			return err
		}
	}
	return os.Remove(job)
}
