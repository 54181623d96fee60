package approval

import (
	"context"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/services/internal/bus/worker"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/store"
)

// updatesInFlight is small, since each reads a whole archive.
const updatesInFlight = 8

// follow approves the updates that followed sources qualify, sums them up, and reports
// the sources that stall. Each takes its work from the state, so a restart loses none.
func (a approval) follow(r *worker.Router) {
	r.Schedule(worker.TimedRule{
		What: "an approval by rule", Skills: (*lifecycle.State).FollowedDrafts,
		Next: (*lifecycle.State).NextApproval, Apply: a.approveByRule,
		InFlight: updatesInFlight, RetryAfter: 10 * time.Second,
	})
	r.Schedule(worker.TimedRule{
		What: "the digest of approvals by rule",
		Next: (*lifecycle.State).NextApprovalDigest, Apply: worker.Appending(a.log, (*lifecycle.State).ApprovalDigest),
		InFlight: 1, RetryAfter: time.Second,
	})
	r.Schedule(worker.TimedRule{
		What: "a stalled source", Skills: (*lifecycle.State).FollowedDrafts,
		Next: (*lifecycle.State).NextStall, Apply: a.reportStall,
		InFlight: 1, RetryAfter: time.Second,
	})
}

// approveByRule catches up with the log first, since an append is conditional on its
// own skill alone and would not notice that the following has ended.
func (a approval) approveByRule(ctx context.Context, name string) error {
	draft, err := store.Read(ctx, a.log, func(s *lifecycle.State) (*lifecycle.Version, error) {
		if data, err := s.ApproveByRule(name, time.Now()); data == nil {
			return nil, err
		}
		return new(*s.Skill(name).Newest), nil
	})
	if draft == nil {
		return err
	}
	if err := a.checkFiles(ctx, name, *draft); err != nil {
		return err
	}
	return worker.Appending(a.log, (*lifecycle.State).ApproveByRule)(ctx, name)
}

func (a approval) reportStall(ctx context.Context, name string) error {
	_, err := a.log.Append(ctx, events.Server, func(s *lifecycle.State) (events.Data, error) { return s.Stall(name, time.Now()) })
	return err
}
