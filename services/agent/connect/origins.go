package connect

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/agent/atomicfile"
	"github.com/skillbus/skillbus/services/agent/folder"
	"github.com/skillbus/skillbus/services/agent/fspath"
)

// originsFile maps a skill's full name to the real path of the skills folder that
// it first came from. Every personal folder receives the skill, so nothing else
// tells whose it is.
const originsFile = "origins.json"

func readOrigins(data string) map[string]string {
	var origins map[string]string
	text, _ := os.ReadFile(filepath.Join(data, originsFile)) // a skill needs no origin
	if json.Unmarshal(text, &origins) != nil || origins == nil {
		return map[string]string{}
	}
	return origins
}

// RecordOrigin notes that these skills came from a skills folder, unless they came
// from another before.
func RecordOrigin(data, skills string, names ...string) error {
	if err := os.MkdirAll(data, 0o700); err != nil {
		return err
	}
	path := filepath.Join(data, originsFile)
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	origins, resolved := readOrigins(data), fspath.Resolve(skills)
	known := len(origins)
	for _, name := range names {
		if origins[name] == "" {
			origins[name] = resolved
		}
	}
	if len(origins) == known {
		return nil
	}
	text, err := json.MarshalIndent(origins, "", "  ")
	if err != nil {
		return err
	}
	return atomicfile.Update(path, text, 0o600)
}

// Holds reports whether path is in the connection's skills folder or its inbox.
func (c Connection) Holds(path string) bool {
	inbox, _ := folder.InboxOf(c.Skills)
	// The skill's own folder may be a link to elsewhere.
	path = filepath.Join(fspath.Resolve(filepath.Dir(path)), filepath.Base(path))
	return slices.ContainsFunc([]string{c.Skills, inbox}, func(dir string) bool {
		return dir != "" && fspath.Within(path, fspath.Resolve(dir))
	})
}

// WakerOf returns the connection whose command wakes a skill: that of its project,
// or else the one that it came from, or else the oldest personal one, or else the
// oldest. Those without a command do not count.
func WakerOf(data string, all []Connection, name string) (Connection, bool) {
	scope, _ := skill.SplitName(name)
	origin := readOrigins(data)[name]
	for _, fits := range []func(Connection) bool{
		func(c Connection) bool { return scope != "" && folder.ScopeOf(c.Skills) == scope },
		func(c Connection) bool { return fspath.Resolve(c.Skills) == origin },
		func(c Connection) bool { return c.Project == "" },
		func(Connection) bool { return true },
	} {
		if i := slices.IndexFunc(all, func(c Connection) bool { return c.Wake != "" && fits(c) }); i >= 0 {
			return all[i], true
		}
	}
	return Connection{}, false
}
