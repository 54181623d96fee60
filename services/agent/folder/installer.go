// Package folder makes an agent's skills folder hold the active skills.
//
// It deletes a folder only after taking it out of the skills folder and finding
// in it exactly the version that it wrote. Anything else that is in the way is
// moved aside, or to an inbox, and reported. Whether a skill is intact is
// judged from its bytes and the server's digest, never from the record.
//
// Its own files live in a hidden sibling of the skills folder:
//
//	.skills.skillbus/record.json  what it installed
//	.skills.skillbus/gate.json    the inbox and the undecided originals, if gated
//	.skills.skillbus/aside/       what was moved aside; never cleaned up
//	.skills.skillbus/kept/        the .env, .venv and node_modules of removed skills
//	.skills.skillbus/work/        folders on their way in or out
package folder

import (
	"cmp"
	"context"
	"time"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
)

// Server is the part of a [client.Client] that delivers skills.
type Server interface {
	Delivery(ctx context.Context, lastETag string) (api.Delivery, error)
	Download(ctx context.Context, name, digest string) (*skill.Bundle, error)
}

// Options adjust Sync and Watch.
type Options struct {
	// Inbox receives edits to installed skills, which are otherwise moved
	// aside. The default is a gated folder's own inbox.
	Inbox string
	// Settle is how long a folder must be still before it is moved away from
	// whoever is writing it. The default is 2 s.
	Settle time.Duration
	// Report hears of each change, one at a time.
	Report func(Change)
	// Heartbeat is called every few seconds unless the work is stuck, with the
	// reason that the folder is out of line, if there is one.
	Heartbeat func(error)
}

// Result counts the skills of a finished Sync.
type Result struct {
	Active int // in the delivery
	Failed int // each reported as [Failed]
}

// Sync brings dir into line with the server once, creating it if need be. A
// skill that fails is reported and does not stop the rest; an error means that
// the job could not be done.
func Sync(ctx context.Context, server Server, dir string, o Options) (Result, error) {
	s, err := newSyncer(server, dir, o)
	if err != nil {
		return Result{}, err
	}
	if _, gated := InboxOf(dir); gated {
		if err := s.watchTree(); err != nil {
			return Result{}, err
		}
		defer s.tree.Close()
	}
	for {
		p, err := s.pass(ctx)
		if err != nil {
			return Result{}, err
		}
		if len(s.waiting) == 0 {
			return Result{Active: len(p.delivery.Active), Failed: len(p.failures)}, nil
		}
		if err := cmp.Or(s.tree.Wait(ctx, nil, nil, s.beat), ctx.Err()); err != nil {
			return Result{}, err
		}
	}
}
