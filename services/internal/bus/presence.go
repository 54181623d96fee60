package bus

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/telemetry"
)

const (
	healthSubject = "skillbus.commands.rollcall"
	// problemsHeader holds, as JSON, the problems of the process that answers.
	problemsHeader = "Skillbus-Problems"
	// absentAfter is how long a role may keep silent before it counts as gone,
	// and lateReplyWait how long the others get once every role has answered.
	absentAfter   = time.Second
	lateReplyWait = 50 * time.Millisecond
	// busyWait is for an answer that is sure to come, since NATS says at once if nobody listens.
	busyWait = 10 * time.Second
)

// Roles returns the name of every role, in the order that a draft meets them.
func Roles() []string {
	return []string{"gateway", "author", "scanner", "notifier", "approval", "scheduler"}
}

// AnnounceRoles answers every health poll with the roles that this process runs and
// the problems that it has, until the bus closes.
func AnnounceRoles(b *Bus, roles []string) error {
	answer, err := json.Marshal(roles)
	if err != nil {
		return err
	}
	_, err = b.Conn.Subscribe(healthSubject, func(call *nats.Msg) {
		problems, _ := json.Marshal(telemetry.Problems())
		_ = call.RespondMsg(&nats.Msg{Data: answer, Header: nats.Header{problemsHeader: {string(problems)}}})
	})
	if err != nil {
		return err
	}
	return b.Conn.Flush()
}

// PollHealth fills in the Workers and Problems of a Health.
func PollHealth(ctx context.Context, b *Bus) (health api.Health, err error) {
	answers, err := b.Conn.SubscribeSync(b.Conn.NewInbox())
	if err != nil {
		return health, err
	}
	defer func() { _ = answers.Unsubscribe() }()
	if err := b.Conn.PublishRequest(healthSubject, answers.Subject, nil); err != nil {
		return health, err
	}
	for _, role := range Roles() {
		health.Workers = append(health.Workers, api.Workers{Role: role})
	}
	timeout := absentAfter
	if b.Embedded() {
		timeout = busyWait
	}
	for {
		answer, err := answers.NextMsg(timeout)
		if errors.Is(err, nats.ErrTimeout) || errors.Is(err, nats.ErrNoResponders) {
			return health, ctx.Err()
		} else if err != nil {
			return health, err
		}
		if err := addAnswer(&health, answer); err != nil {
			return health, err
		}
		if b.Embedded() { // No other worker can connect to it.
			return health, nil
		}
		if !slices.ContainsFunc(health.Workers, api.Workers.Absent) {
			timeout = lateReplyWait
		}
	}
}

func addAnswer(health *api.Health, answer *nats.Msg) error {
	var roles []string
	var problems []api.Problem
	err := cmp.Or(json.Unmarshal(answer.Data, &roles), json.Unmarshal([]byte(cmp.Or(answer.Header.Get(problemsHeader), "[]")), &problems))
	for i, workers := range health.Workers {
		if slices.Contains(roles, workers.Role) {
			health.Workers[i].Live++
		}
	}
	health.Problems = append(health.Problems, problems...)
	return err
}

const pagesSubject = "skillbus.commands.pages"

// AnnouncePages tells other processes where this gateway's pages are, until the
// bus closes.
func AnnouncePages(b *Bus, url string) error {
	if _, err := b.Conn.Subscribe(pagesSubject, func(ask *nats.Msg) { _ = ask.Respond([]byte(url)) }); err != nil {
		return err
	}
	return b.Conn.Flush()
}

// FindPages returns the address of a live gateway's pages, or "" if none answers.
func FindPages(ctx context.Context, b *Bus) string {
	ctx, cancel := context.WithTimeout(ctx, busyWait)
	defer cancel()
	answer, err := b.Conn.RequestWithContext(ctx, pagesSubject, nil)
	if err != nil {
		return ""
	}
	return string(answer.Data)
}
