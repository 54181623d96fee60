package folder

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
)

// recordFormat is 0 in a record that the first release wrote.
const recordFormat = 2

// record is what is installed. Losing it loses no file: a skill is then compared
// with its active version, and what differs is moved aside or to the inbox.
type record struct {
	Format int `json:"format"`
	// Skills is keyed by the name of the skill's folder.
	Skills map[string]*entry `json:"skills"`
	// Token identifies the token that last synced the folder.
	Token string `json:"token,omitempty"`
	// Inbox is set if the last sync was given one.
	Inbox string `json:"inbox,omitempty"`
	// Tracked allows writing although git tracks the folder.
	Tracked bool `json:"tracked,omitempty"`
	// Scope is set for a project's folder.
	Scope           string `json:"scope,omitempty"`
	NoExecutableBit bool   `json:"no_executable_bit,omitempty"`

	// upgraded says that the first release wrote it.
	upgraded bool
}

type entry struct {
	Name string `json:"name"` // in full
	// Digest is the version in the folder. It is empty until the first is complete.
	Digest string `json:"digest"`
	// Next is saved before the folder is rewritten to that version, so that after a
	// crash a half-written folder is not taken for an edit.
	Next string `json:"next,omitempty"`
	// Grant is what the server last delivered, and nil once that is withdrawn.
	Grant *api.Grant `json:"grant,omitempty"`
	// Local lists the files that git has ignored. They stay local wherever the
	// folder is moved, and whatever becomes of the rule.
	Local []string `json:"local,omitempty"`
	// Open holds the last save of each file that an editor still had open.
	Open map[string]editorSave `json:"open,omitempty"`
	// Found is how the first release marked a folder of which it kept no copy.
	Found bool `json:"found,omitempty"`
}

func (l layout) readRecord() record {
	r, err := readJSON[record](l.recordFile())
	if err != nil || l.committed {
		r = record{Format: recordFormat}
	}
	if r.Format == 0 {
		r.Format, r.Tracked, r.upgraded = recordFormat, true, true
	}
	if r.Skills == nil {
		r.Skills = map[string]*entry{}
	}
	for folder, e := range r.Skills {
		if e != nil {
			e.Name = cmp.Or(e.Name, folder)
		}
		if e == nil || !isName(e.Name) || !filepath.IsLocal(folder) || r.Scope == "" && folder != skill.BareName(e.Name) {
			delete(r.Skills, folder)
		}
	}
	return r
}

// updateRecord changes the record outside a pass.
func (l layout) updateRecord(change func(*record)) error {
	lock, err := l.lock(context.Background())
	if err != nil {
		return err
	}
	defer lock.Close()
	r := l.readRecord()
	change(&r)
	return writeJSON(l.recordFile(), r)
}

// lacksExecutableBit tries the file system out.
func (l layout) lacksExecutableBit() bool {
	probe, err := os.CreateTemp(l.workDir(), "*"+partSuffix)
	if err != nil {
		return runtime.GOOS == "windows"
	}
	defer os.Remove(probe.Name())
	defer probe.Close()
	for _, mode := range []fs.FileMode{0o644, 0o755} {
		_ = probe.Chmod(mode) // the result shows whether it worked
		if info, err := probe.Stat(); err == nil && info.Mode()&0o100 != mode&0o100 {
			return true
		}
	}
	return false
}
