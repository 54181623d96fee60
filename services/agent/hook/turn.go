package hook

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"

	"github.com/skillbus/skillbus/pkg/api"
)

// turn is the folder of the skills that a session is using. Each has a file of
// its own, since the hooks of parallel tools run at once.
type turn string

// activeSkill is a skill in use.
type activeSkill struct {
	api.Grant
	Folders []string `json:"folders"`
	// fresh is set if the server gave the grant just now.
	fresh bool
}

func (h Hook) turnOf(session string) turn {
	return turn(filepath.Join(h.TurnsDir, fmt.Sprintf("%.16x", sha256.Sum256([]byte(session)))))
}

func (t turn) add(inUse activeSkill) error {
	if err := os.MkdirAll(string(t), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(string(t), "writing")
	if err != nil {
		return err
	}
	if err := errors.Join(json.NewEncoder(file).Encode(inUse), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), t.fileOf(inUse.Name))
}

func (t turn) fileOf(name string) string {
	return filepath.Join(string(t), url.PathEscape(name)+".json")
}

func (t turn) has(name string) bool {
	_, err := os.Stat(t.fileOf(name))
	return err == nil
}

func (t turn) skills() (active []activeSkill, err error) {
	// If the folder cannot be read, add failed too, so no skill was loaded.
	folder := os.DirFS(string(t))
	names, _ := fs.Glob(folder, "*.json")
	for _, name := range names {
		var inUse activeSkill
		data, err := fs.ReadFile(folder, name)
		if err == nil {
			err = json.Unmarshal(data, &inUse)
		}
		if err != nil {
			return nil, err
		}
		active = append(active, inUse)
	}
	return active, nil
}

// end ignores errors, which is safe: a skill that stays recorded stays confined.
func (t turn) end() { _ = os.RemoveAll(string(t)) }
