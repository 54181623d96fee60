package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	random "math/rand/v2"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

const (
	everySecond = "triggers:\n  - cron: \"@every 1s\""
	// Clients contend for a few skills, and move on to new ones so that no
	// skill's history outgrows the checker.
	skillsInUse   = 3
	skillLifetime = 30 * time.Second
	// pace bounds the load: a client starts at most one step in this time.
	pace = 250 * time.Millisecond
)

// load makes requests, and records each with its answer.
type load struct {
	began time.Time

	mu       sync.Mutex
	requests []request
}

// gatewayClient is a gateway, as an agent and an owner reach it.
type gatewayClient struct {
	process      *testenv.Process
	agent, owner *client.Client
}

func (l *load) record(r request, send func(*request) error) request {
	r.sent = time.Now()
	err := send(&r)
	r.answered = time.Now()
	switch {
	case err == nil:
		r.answer = done
	case api.IsRefused(err):
		r.answer, r.problem = refused, err.Error()
	default:
		r.answer, r.problem = unknown, err.Error()
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.requests = append(l.requests, r)
	return r
}

// submit sends a draft that no other request has sent.
func (l *load) submit(ctx context.Context, d gatewayClient, name, frontmatter string, files ...skill.File) request {
	draft := testenv.Skill(name, frontmatter, "Say the word "+strings.ToLower(rand.Text()[:10])+".", files...)
	return l.record(request{verb: submit, skill: name, digest: draft.Digest()}, func(*request) error {
		_, err := d.agent.Submit(ctx, draft, api.SubmitOptions{})
		return err
	})
}

func (l *load) read(ctx context.Context, d gatewayClient, name string) (detail api.Detail, ok bool) {
	r := l.record(request{verb: read, skill: name}, func(r *request) (err error) {
		if detail, err = d.owner.Show(ctx, name, ""); api.CodeOf(err) == api.NotFound {
			return nil
		}
		active, _ := detail.Active()
		r.saw, r.damage = standing{active: active.Digest}, detail.Damage
		for _, entry := range detail.History {
			if entry.Event == "SkillCreated" {
				r.saw.newest = entry.Digest
			}
		}
		return err
	})
	return detail, r.answer == done
}

// decide asks for a rollback, so that approving a scanned version never fails.
func (l *load) decide(ctx context.Context, d gatewayClient, name string, verb api.Verb, v api.Version) request {
	decision := v.Decide(verb)
	decision.Rollback, decision.Accept, decision.Reason = true, v.WarningIDs(), "No longer wanted."
	return l.record(request{verb: verb, skill: name, digest: v.Digest, decision: decision.ID}, func(r *request) error {
		outcome, err := d.owner.Decide(ctx, name, decision)
		if err == nil {
			// An approval of the active version is answered with the one that stands.
			r.decision = outcome.Decision
		}
		return err
	})
}

// run is one client. A step that has begun is finished, even if ctx has ended.
func (l *load) run(ctx context.Context, rng *random.Rand, gateways []gatewayClient) {
	steps, era := context.WithoutCancel(ctx), 0
	name := func(n int) string { return fmt.Sprintf("skill-%d-%d", era, n) }
	for tick := time.Tick(pace); ctx.Err() == nil; <-tick {
		for ; era < int(time.Since(l.began)/skillLifetime); era++ {
			for n := range skillsInUse {
				l.retire(steps, gateways[rng.IntN(len(gateways))], name(n))
			}
		}
		l.step(steps, rng, gateways, name(rng.IntN(skillsInUse)))
	}
}

// retire stops a skill's triggers, or the load would grow without end.
func (l *load) retire(ctx context.Context, d gatewayClient, name string) {
	detail, _ := l.read(ctx, d, name)
	if active, ok := detail.Active(); ok {
		l.decide(ctx, d, name, api.Revoke, active)
	}
}

func (l *load) step(ctx context.Context, rng *random.Rand, gateways []gatewayClient, name string) {
	anyDoor := func() gatewayClient { return gateways[rng.IntN(len(gateways))] }
	roll := rng.IntN(100)
	switch {
	case roll == 0:
		// Too large for one message, so it is staged and stored in chunks.
		l.submit(ctx, anyDoor(), name, everySecond, skill.File{Path: "blank.txt", Data: slices.Repeat([]byte(strings.Repeat(" ", 1023)+"\n"), 1100)})
		return
	case roll < 25:
		l.submit(ctx, anyDoor(), name, everySecond)
		return
	}
	detail, _ := l.read(ctx, anyDoor(), name)
	if active, ok := detail.Active(); ok && roll < 50 {
		l.decide(ctx, anyDoor(), name, api.Revoke, active)
	} else if detail.Version.Scan != "" && roll < 80 {
		l.decide(ctx, anyDoor(), name, api.Approve, detail.Version)
	}
}

// draftAndApprove takes a new skill from draft to approval. It reports false as soon as a
// request fails.
func (l *load) draftAndApprove(ctx context.Context, d gatewayClient, name, frontmatter string) bool {
	if l.submit(ctx, d, name, frontmatter).answer != done {
		return false
	}
	for ; ; time.Sleep(100 * time.Millisecond) {
		detail, ok := l.read(ctx, d, name)
		if !ok {
			return false
		} else if detail.Version.Scan != "" {
			return l.decide(ctx, d, name, api.Approve, detail.Version).answer == done
		}
	}
}

// awaitService returns once a story has gone through d. A story
// that hangs does not hold up the next, which starts a second later.
func (l *load) awaitService(ctx context.Context, d gatewayClient) error {
	ctx, served := context.WithCancelCause(ctx)
	var stories sync.WaitGroup
	defer stories.Wait()
	defer served(nil)
	for ctx.Err() == nil {
		stories.Go(func() {
			if l.draftAndApprove(ctx, d, "probe-"+strings.ToLower(rand.Text()), "") {
				served(nil)
			}
		})
		select {
		case <-ctx.Done():
		case <-time.After(time.Second):
		}
	}
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return fmt.Errorf("no draft gets through %s to its approval", d.process.Name)
	}
	return nil
}
