package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/agent/connect"
	"github.com/skillbus/skillbus/services/agent/folder"
	"github.com/skillbus/skillbus/services/agent/fspath"
)

const (
	serverTimeout = 5 * time.Second
	// catchUpTimeout is how long a running sync gets to act on a change that was just made.
	catchUpTimeout = 4 * time.Second
)

var errNothingConnected = errors.New("no agent is connected, and no folder is being synced; run skillbus connect")

// syncedFolders adds to the connections the folders that sync --watch or serve
// --install is keeping.
func (m Machine) syncedFolders(connections []connect.Connection, places []place) []connect.Connection {
	all := slices.Clone(connections)
	for _, p := range places {
		isListed := slices.ContainsFunc(all, func(c connect.Connection) bool {
			return fspath.Resolve(c.Skills) == fspath.Resolve(p.dir)
		})
		if p.kind == Skill && !isListed && folder.IsWatched(p.dir) {
			all = append(all, connect.Connection{Skills: p.dir})
		}
	}
	return all
}

func (m Machine) checkSync(ctx context.Context, c connect.Connection) (detail string, err error) {
	ctx, cancel := context.WithTimeout(ctx, serverTimeout+catchUpTimeout)
	defer cancel()
	server, err := m.Dial(ctx, c.Server)
	if err != nil {
		return "", err
	}
	scope := folder.ScopeOf(c.Skills)
	if _, err := os.Stat(c.Skills); err != nil && scope != "" {
		return "the project has no skills folder to check", nil
	} else if err != nil {
		return "", fmt.Errorf("%w; run skillbus connect again, or with --undo", err)
	}
	if scope == "" {
		if err := tryWriting(c.Skills); err != nil {
			return "", fmt.Errorf("sync cannot change the folder: %w; make it writable, or free some space", err)
		}
	}
	for deadline := time.Now().Add(catchUpTimeout); ; time.Sleep(200 * time.Millisecond) {
		behind, err := compare(ctx, server, c.Skills, scope)
		switch watched := folder.IsWatched(c.Skills); {
		case err != nil:
			return "", err
		case watched && len(behind) == 0:
			return "it is running, and has caught up with " + server.URL(), nil
		case time.Now().Before(deadline):
		case !watched:
			return "", errors.New("nothing keeps the folder up to date, so a revocation would not arrive; " +
				"run skillbus service install, or skillbus serve")
		default:
			return "", fmt.Errorf("%s; for the cause, run: skillbus sync %s", strings.Join(behind[:min(len(behind), 5)], "; "),
				connect.Quote(c.Skills))
		}
	}
}

func tryWriting(dir string) error {
	probe, err := os.CreateTemp(dir, ".skillbus-doctor-*.tmp")
	if err != nil {
		return err
	}
	_, err = probe.WriteString("\n")
	return errors.Join(err, probe.Close(), os.Remove(probe.Name()))
}

// compare lists the server's decisions that have not reached dir.
func compare(ctx context.Context, server *client.Client, dir, scope string) (behind []string, err error) {
	delivery, err := server.ProjectDelivery(ctx, scope, "")
	if err != nil {
		return nil, err
	}
	active := map[string]string{}
	for _, d := range delivery.Active {
		active[d.Name] = d.Digest
		// A project's checkout need not have every skill of its scope.
		bare := skill.BareName(d.Name)
		if _, err := os.Stat(filepath.Join(dir, bare)); err != nil && scope == "" {
			behind = append(behind, d.Name+" is approved but not installed")
		}
	}
	present, err := folder.LookupAll(dir)
	for _, s := range present {
		switch digest := active[s.Name]; {
		case s.Custody == folder.Foreign:
		case slices.Contains(delivery.Withdrawn, s.Name), digest == "" && s.Grant != nil:
			behind = append(behind, s.Name+" is withdrawn but still there")
		case digest != "" && (s.Grant == nil || s.Grant.Digest != digest || scope == "" && !s.Intact(digest)):
			behind = append(behind, s.Name+" is not the approved version")
		}
	}
	return behind, err
}
