package folder

import (
	"cmp"
	"time"

	"github.com/skillbus/skillbus/services/agent/treewatch"
)

// patience is how many settling times a folder may go on changing before it is
// moved anyway. Otherwise an edit could stay live for ever.
const patience = 30

// syncer is what lasts from one pass over a folder to the next.
type syncer struct {
	folder
	Options
	server Server

	tree     *treewatch.Tree      // nil unless changes are followed
	verified map[string]sighting  // by name
	waiting  map[string]time.Time // since when each path has been left to settle
	said     map[string]bool      // the lasting states that the last pass met
	fault    error                // why the last pass left the folder out of line
}

// A sighting is the digest that a folder had when it last changed.
type sighting struct {
	digest  string
	changed time.Time
}

func newSyncer(server Server, dir string, o Options) (*syncer, error) {
	f, err := openFolder(dir)
	if err != nil {
		return nil, err
	}
	if o.Inbox != "" {
		if o.Inbox, err = f.inboxPath(o.Inbox); err != nil {
			return nil, err
		}
	}
	o.Settle = cmp.Or(o.Settle, 2*time.Second)
	if o.Report == nil {
		o.Report = func(Change) {}
	}
	if o.Heartbeat == nil {
		o.Heartbeat = func(error) {}
	}
	return &syncer{folder: f, Options: o, server: server}, nil
}

func (s *syncer) beat() { s.Heartbeat(s.fault) }

func (s *syncer) watchTree() (err error) {
	s.tree, err = treewatch.New(s.Settle, s.dir)
	return err
}

// sight digests an installed skill, unless it is known not to have changed.
func (s *syncer) sight(name string, v version) sighting {
	s.beat()
	var changed time.Time
	if s.tree != nil && isFolder(s.path(name)) {
		changed, _ = s.tree.Changed(s.path(name))
		if last, ok := s.verified[name]; ok && last.changed.Equal(changed) {
			return last
		}
	}
	return sighting{v.digestAt(s.path(name)), changed}
}
