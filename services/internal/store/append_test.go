package store

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
)

// draft is a rule that appends a version, however often it is asked.
func draft(digest string) Rule {
	return func(*lifecycle.State) (events.Data, error) { return &events.SkillCreated{Digest: digest}, nil }
}

func mustAppend(ctx context.Context, t *testing.T, l *Log, about string, rule Rule) events.Data {
	t.Helper()
	data, err := l.Append(ctx, about, rule)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// wantDrafts compares the stream itself with the digests, in order.
func wantDrafts(t *testing.T, l *Log, want ...string) {
	t.Helper()
	end, err := l.end.find(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	err = l.Scan(t.Context(), 0, end, func(m Message) error {
		e, err := m.Decode()
		if created, ok := e.Data.(*events.SkillCreated); ok {
			got = append(got, created.Digest)
		}
		return err
	})
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("the log holds %q (%v), want %q", got, err, want)
	}
}

// faultyPublisher passes the next publish through fault, which calls send or not.
type faultyPublisher struct {
	jetstream.JetStream
	fault func(send func()) error
}

func (p *faultyPublisher) PublishMsg(ctx context.Context, m *nats.Msg, opts ...jetstream.PublishOpt) (*jetstream.PubAck, error) {
	var ack *jetstream.PubAck
	var err error
	send := func() { ack, err = p.JetStream.PublishMsg(ctx, m, opts...) }
	fault := p.fault
	p.fault = nil
	if fault == nil {
		send()
	} else if err := fault(send); err != nil {
		return nil, err
	}
	return ack, err
}

// openFaulty returns two processes' logs. The fault hits the first one's next append.
func openFaulty(t *testing.T) (faulty, other *Log, publisher *faultyPublisher) {
	other = openLogs(t, 1)[0]
	b := *other.bus
	publisher = &faultyPublisher{JetStream: b.JetStream}
	b.JetStream = publisher
	faulty, err := OpenLog(t.Context(), &b)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(faulty.Close)
	return faulty, other, publisher
}

func TestAConflictAsksTheRuleAgain(t *testing.T) {
	t.Parallel()
	l, other, publisher := openFaulty(t)
	publisher.fault = func(send func()) error {
		mustAppend(t.Context(), t, other, "notes", draft("theirs"))
		send()
		return nil
	}
	_, err := l.Append(t.Context(), "notes", func(s *lifecycle.State) (events.Data, error) {
		if s.Skill("notes") != nil {
			return nil, api.Refuse(api.Conflict, "the name is taken")
		}
		return &events.SkillCreated{Digest: "ours"}, nil
	})
	if api.CodeOf(err) != api.Conflict {
		t.Errorf("the loser got %v, want its rule's refusal", err)
	}
	wantDrafts(t, l, "theirs")
}

func TestAnotherSkillsEventIsNoConflict(t *testing.T) {
	t.Parallel()
	l, other, publisher := openFaulty(t)
	publisher.fault = func(send func()) error {
		mustAppend(t.Context(), t, other, "tasks", draft("theirs"))
		send()
		return nil
	}
	asked := 0
	mustAppend(t.Context(), t, l, "notes", func(s *lifecycle.State) (events.Data, error) {
		asked++
		return draft("ours")(s)
	})
	if asked != 1 {
		t.Errorf("the rule was asked %d times", asked)
	}
	wantDrafts(t, l, "theirs", "ours")
}

func TestRacingAppendsEachSeeTheOneBefore(t *testing.T) {
	t.Parallel()
	logs := openLogs(t, 3)
	var racers sync.WaitGroup
	for i := range 6 {
		racers.Go(func() {
			_, err := logs[i%3].Append(t.Context(), "notes", func(s *lifecycle.State) (events.Data, error) {
				return draft(string(rune('a' + s.Head("notes").Revision)))(s)
			})
			if err != nil {
				t.Error(err)
			}
		})
	}
	racers.Wait()
	wantDrafts(t, logs[0], "a", "b", "c", "d", "e", "f")
}

func TestAppendsInOneProcessTakeTurns(t *testing.T) {
	t.Parallel()
	const crowd = 20
	l := openLogs(t, 1)[0]
	var racers sync.WaitGroup
	var asked atomic.Int32
	for range crowd {
		racers.Go(func() {
			_, err := l.Append(t.Context(), "notes", func(s *lifecycle.State) (events.Data, error) {
				asked.Add(1)
				return draft("any")(s)
			})
			if err != nil {
				t.Error(err)
			}
		})
	}
	racers.Wait()
	// A slow disk may cost an attempt or two, and a race dozens.
	if asked.Load() > crowd+5 || len(l.appendLocks.locks) > 0 {
		t.Errorf("the rule was asked %d times for %d appends, and %d queues are left", asked.Load(), crowd, len(l.appendLocks.locks))
	}
}

func TestALostAnswerAppendsOnce(t *testing.T) {
	t.Parallel()
	for name, arrives := range map[string]bool{"the answer is lost": true, "the event is lost": false} {
		t.Run(name, func(t *testing.T) {
			l, _, publisher := openFaulty(t)
			publisher.fault = func(send func()) error {
				if arrives {
					send()
				}
				return nats.ErrTimeout
			}
			// Asked again after its own event, this rule would refuse.
			data := mustAppend(t.Context(), t, l, "notes", func(s *lifecycle.State) (events.Data, error) {
				if s.Skill("notes") != nil {
					return nil, api.Refuse(api.Conflict, "the name is taken")
				}
				return draft("once")(s)
			})
			if data == nil {
				t.Error("the caller was told that nothing was appended")
			}
			wantDrafts(t, l, "once")
		})
	}
}

func TestARequestRepeatedToAnotherProcessAppendsOnce(t *testing.T) {
	t.Parallel()
	logs := openLogs(t, 2)
	request := WithRequest(t.Context(), Request{ID: "request", Deadline: time.Now().Add(time.Hour)})
	mustAppend(request, t, logs[0], "notes", draft("older"))
	mustAppend(t.Context(), t, logs[0], "notes", draft("newer"))
	if data := mustAppend(request, t, logs[1], "notes", draft("older")); data == nil {
		t.Error("the repeat did not get the first answer")
	}
	wantDrafts(t, logs[1], "older", "newer")
}

func TestALateAttemptIsRefusedOnceOvertaken(t *testing.T) {
	t.Parallel()
	l := openLogs(t, 1)[0]
	deadline := time.Now().Add(-time.Second)
	mustAppend(WithRequest(t.Context(), Request{ID: "slow", Deadline: deadline}), t, l, "notes", draft("slow"))
	_, err := l.Append(WithRequest(t.Context(), Request{ID: "overtaken", Deadline: deadline}), "notes", draft("overtaken"))
	if api.CodeOf(err) != api.Unavailable {
		t.Errorf("the overtaken attempt got %v", err)
	}
	wantDrafts(t, l, "slow")
}

// Only a write proves that the state was fresh, so any other answer must come
// from a state that has caught up.
func TestNoRefusalOrNoOpComesFromAStaleState(t *testing.T) {
	t.Parallel()
	for _, first := range []error{nil, api.Refuse(api.NotFound, "no such skill")} {
		logs := openLogs(t, 2)
		asked := 0
		mustAppend(t.Context(), t, logs[0], "notes", draft("known"))
		mustAppend(t.Context(), t, logs[1], "notes", func(s *lifecycle.State) (events.Data, error) {
			asked++
			if asked == 1 || s.Skill("notes") == nil {
				return nil, first
			}
			return draft("next")(s)
		})
		wantDrafts(t, logs[1], "known", "next")
	}
}

// An attempt must be refused as late before the event that it would repeat is forgotten.
func TestARepeatIsAlwaysRecognisedOrTooLate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var recent recentEvents
		add := func(id, about string) {
			e := events.New(id, about, 1, time.Now(), &events.SkillCreated{})
			e.Position = 7
			recent.add(e)
		}
		add("before", "tasks")
		time.Sleep(dedupWindow - time.Second)
		add("first", "notes")
		lastAttempt := Request{ID: "request", Deadline: time.Now().Add(time.Minute)}
		for elapsed := time.Second; recent.position("first") != 0; elapsed += time.Second {
			if elapsed > 3*dedupWindow {
				t.Fatal("the event is never forgotten")
			}
			time.Sleep(time.Second)
			add("other", "tasks")
		}
		if recent.checkDeadline(lastAttempt, "notes") == nil {
			t.Error("the event is forgotten while its request may still append")
		}
	})
}

func TestEachSubscriptionGetsItsOwnEvents(t *testing.T) {
	t.Parallel()
	l := openLogs(t, 1)[0]
	all := l.Subscribe(func(events.Data) bool { return true })
	shares := l.Subscribe(func(data events.Data) bool { return data.Name() == "SkillShared" })
	mustAppend(t.Context(), t, l, "notes", draft("one"))
	mustAppend(t.Context(), t, l, "tasks", draft("two"))
	mustAppend(t.Context(), t, l, "notes", func(*lifecycle.State) (events.Data, error) { return &events.SkillShared{}, nil })
	for s, want := range map[*Subscription][]string{all: {"notes", "tasks", "notes"}, shares: {"notes"}} {
		<-s.Ready
		if got := s.Take(); !slices.Equal(got, want) || s.Take() != nil {
			t.Errorf("took %q, want %q once", got, want)
		}
	}
}
