package author

import (
	"context"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/bus/worker"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/store"
)

// confirmations looks at a followed source as the wait of one of its drafts ends, since
// the rule approves only what the source still has by then.
func (p *poller) confirmations() worker.TimedRule {
	var looks singleflight.Group
	return worker.TimedRule{
		What: "a look at a followed source", Skills: (*lifecycle.State).FollowedDrafts, Next: (*lifecycle.State).NextConfirmation,
		Apply: func(ctx context.Context, name string) error {
			scope, _ := skill.SplitName(name)
			_, err, _ := looks.Do(scope, func() (any, error) { return nil, p.confirm(ctx, scope, name) })
			return err
		},
		InFlight: 32, RetryAfter: 10 * time.Second,
	}
}

func (p *poller) confirm(ctx context.Context, scope, name string) error {
	began := time.Now()
	confirm := func(s *lifecycle.State) (events.Data, error) { return s.Confirm(name, began) }
	// Another draft's look, or another worker's, may have served.
	if needed, err := store.Peek(p.log, confirm); needed == nil {
		return err
	}
	if err := p.pollNow(bus.Pull{Scope: scope}); err != nil {
		return err
	}
	_, err := p.log.Append(ctx, events.Server, confirm)
	return err
}
