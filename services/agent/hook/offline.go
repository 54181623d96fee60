package hook

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"time"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/agent/folder"
)

// DefaultOfflineFor covers a weekend.
const DefaultOfflineFor = 72 * time.Hour

// everySkill stands for a refusal of the token, or a gate that is held. No skill
// has this name.
const everySkill = "_all"

// noClientError is a fault in this machine's settings, and not an absent server.
type noClientError struct{ error }

// isAway reports whether err leaves the server's answer unknown.
func isAway(err error) bool {
	return err != nil && !api.IsRefused(err) && !api.IsHeld(err) && !errors.As(err, new(noClientError))
}

// syncedGrant returns the grant that sync last recorded, or says why it cannot stand
// in for the server's answer.
func (h Hook) syncedGrant(s folder.Skill) (api.Grant, error) {
	switch age := time.Since(s.Confirmed); {
	case s.Grant == nil || s.Confirmed.IsZero():
		return api.Grant{}, errors.New("no sync has recorded an approval of it")
	case h.refusedSince(s.Name, s.Confirmed) || h.refusedSince(everySkill, s.Confirmed):
		return api.Grant{}, errors.New("the server's last answer no longer matched the synced approval")
	case age >= h.OfflineFor || age < -time.Minute: // the clock may have been set back
		return api.Grant{}, fmt.Errorf("its last sync, on %s, is not within SKILLBUS_OFFLINE_FOR (%v)",
			s.Confirmed.Format(time.DateTime), h.OfflineFor)
	}
	return *s.Grant, nil
}

func sameGrant(a, b api.Grant) bool {
	return a.Digest == b.Digest && reflect.DeepEqual(a.Grant, b.Grant)
}

// recordRefusal ends the synced grant until the next sync, which may not be running.
func (h Hook) recordRefusal(name string) {
	// The call at hand is refused whether or not this can be written.
	path, now := h.refusalFile(name), time.Now()
	_ = os.MkdirAll(h.RefusalsDir, 0o700)
	_ = os.WriteFile(path, nil, 0o600)
	_ = os.Chtimes(path, now, now) // the file system's own clock may lag
}

func (h Hook) refusedSince(name string, t time.Time) bool {
	info, err := os.Stat(h.refusalFile(name))
	return err == nil && !info.ModTime().Before(t)
}

func (h Hook) refusalFile(name string) string {
	return filepath.Join(h.RefusalsDir, url.PathEscape(name))
}
