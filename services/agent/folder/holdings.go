package folder

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/agent/fspath"
)

// Holdings is what a folder holds at the end of a pass.
type Holdings struct {
	// Dir is the folder's real path, and Scope is set for a project's.
	Dir, Scope string
	// ETag is that of the delivery that the pass followed.
	ETag string
	// Skills has those that are no longer delivered first.
	Skills []api.Held
	Loads  []api.Loads
	// Err is why the folder is out of date.
	Err error
	// Upgraded says that the first release was the last to sync it.
	Upgraded bool
}

// holdings goes by the record, whose entries the pass has just compared with the
// files. An entry stays for as long as its folder could not be removed.
func (p *pass) holdings(delivery api.Delivery) Holdings {
	h := Holdings{Dir: p.dir, Scope: p.record.Scope, ETag: delivery.ETag, Err: cmp.Or(p.failures...), Upgraded: p.upgraded}
	var delivered []api.Held
	for _, folder := range slices.Sorted(maps.Keys(p.record.Skills)) {
		e := p.record.Skills[folder]
		if !fspath.Exists(p.join(folder)) {
			continue
		}
		digests := []string{e.Digest, e.Next}
		if p.checkOnly && e.Digest == "" && slices.Contains(delivery.Withdrawn, e.Name) {
			_, digests[0] = identify(p.join(folder)) // it was never checked against an approved version
		}
		_, unsettled := p.waiting[folder]
		for _, digest := range slices.Compact(digests) {
			held := api.Held{Name: e.Name, Digest: digest, Edited: unsettled || p.differs[e.Name]}
			switch {
			case digest == "":
			case e.Grant != nil && e.Grant.Digest == digest:
				delivered = append(delivered, held)
			default:
				h.Skills = append(h.Skills, held)
			}
		}
	}
	h.Skills, h.Loads = append(h.Skills, delivered...), p.loads()
	return h
}

// CountLoad notes that the skill has been loaded. Each load is one byte at the end
// of the skill's file, so that hooks which run at once need no lock.
func (s Skill) CountLoad() {
	if s.entry.Name == "" {
		return
	}
	_ = os.Mkdir(s.layout.loadsDir(), 0o755) // it is there after the first time
	file, err := os.OpenFile(filepath.Join(s.layout.loadsDir(), fileName(s.entry.Name)), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return // a sandboxed run cannot write here, and counts as a run
	}
	_, _ = file.Write([]byte{'.'}) // a count must never stop a load
	_ = file.Close()
}

func (p *pass) loads() (all []api.Loads) {
	files, _ := os.ReadDir(p.loadsDir()) // nothing has been loaded
	names := map[string]string{}
	for _, e := range p.record.Skills {
		names[fileName(e.Name)] = e.Name
	}
	for _, file := range files {
		if info, err := file.Info(); err == nil && names[file.Name()] != "" {
			all = append(all, api.Loads{Name: names[file.Name()], Count: uint32(info.Size()), Last: info.ModTime().UTC()})
		}
	}
	return all
}
