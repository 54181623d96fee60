package main

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
)

// Besides decisions, a client makes these requests.
const (
	submit api.Verb = "submit"
	read   api.Verb = "read"
)

type answer string

const (
	done    answer = "done"
	refused answer = "refused"
	// unknown is no answer, or one that leaves open whether the request took effect.
	unknown answer = "unknown"
)

// request is a client's record of one request.
type request struct {
	verb                    api.Verb
	skill, digest, decision string
	sent, answered          time.Time
	answer                  answer
	problem                 string
	// saw and damage are the answer to a read.
	saw    standing
	damage string
}

// standing is the digests of a skill's newest and active versions.
type standing struct{ newest, active string }

// change identifies the event that a request appends.
type change struct {
	verb                    api.Verb
	skill, digest, decision string
}

func (r request) change() change { return change{r.verb, r.skill, r.digest, r.decision} }

// history is what the clients were told, and what the log holds afterwards.
type history struct {
	requests []request
	log      []events.Event
}

// check lists every way in which the history breaks a promise.
func (h history) check() []string {
	return slices.Concat(h.checkChanges(), h.checkScans(), h.checkTriggers(), h.checkHealth(), h.checkOrder())
}

// changes counts the drafts and decisions in the log.
func (h history) changes() map[change]int {
	count := map[change]int{}
	for _, e := range h.log {
		switch data := e.Data.(type) {
		case *events.SkillCreated:
			count[change{submit, e.Subject, data.Digest, ""}]++
		case *events.SkillApproved:
			count[change{api.Approve, e.Subject, data.Digest, data.ID}]++
		case *events.SkillRevoked:
			count[change{api.Revoke, e.Subject, data.Digest, data.ID}]++
		}
	}
	return count
}

func (h history) checkChanges() (broken []string) {
	logged, mayBeLogged := h.changes(), map[change]bool{}
	for _, r := range h.requests {
		if r.verb != read && r.answer == done && logged[r.change()] == 0 {
			broken = append(broken, fmt.Sprintf("%v was acknowledged and is lost", r.change()))
		}
		if r.answer != refused {
			mayBeLogged[r.change()] = true
		}
	}
	for c, n := range logged {
		if n > 1 {
			broken = append(broken, fmt.Sprintf("%v was applied %d times", c, n))
		}
		if !mayBeLogged[c] {
			broken = append(broken, fmt.Sprintf("%v is in the log, though no client was left to expect it", c))
		}
	}
	return broken
}

// scans counts the scans of each draft. One that a decision or a newer draft
// overtook before its scan is left out.
func (h history) scans() map[string]int {
	count, newest := map[string]int{}, map[string]string{}
	overtake := func(draft string) {
		if count[draft] == 0 {
			delete(count, draft)
		}
	}
	for _, e := range h.log {
		switch data := e.Data.(type) {
		case *events.SkillCreated:
			overtake(newest[e.Subject])
			newest[e.Subject] = e.Subject + " " + data.Digest
			count[newest[e.Subject]] += 0
		case *events.SkillRejected:
			overtake(e.Subject + " " + data.Digest)
		case *events.SkillScanned:
			count[e.Subject+" "+data.Digest]++
		}
	}
	return count
}

func (h history) checkScans() (broken []string) {
	for _, e := range h.log {
		if scan, ok := e.Data.(*events.SkillScanned); ok && scan.Rules == "" {
			broken = append(broken, fmt.Sprintf("the scan at position %d failed: %v", e.Position, scan.Findings))
		}
	}
	for draft, n := range h.scans() {
		if n != 1 {
			broken = append(broken, fmt.Sprintf("%s was scanned %d times", draft, n))
		}
	}
	return broken
}

// checkTriggers goes by the order of the log. A revocation is in the log before
// it is acknowledged, so whatever fires after the answer also follows it there.
func (h history) checkTriggers() (broken []string) {
	type schedule struct {
		active string
		fired  time.Time
		// unbroken says that no decision has come since the last trigger.
		unbroken bool
	}
	skills := map[string]schedule{}
	for _, e := range h.log {
		s := skills[e.Subject]
		switch data := e.Data.(type) {
		case *events.SkillApproved:
			s.active, s.unbroken = data.Digest, false
		case *events.SkillRevoked:
			s.active, s.unbroken = "", false
		case *events.TriggerFired:
			at := fmt.Sprintf("%s, due at %s,", e.Subject, data.ScheduledFor.Format(time.TimeOnly))
			switch passed := int(data.ScheduledFor.Sub(s.fired) / time.Second); {
			case data.Digest != s.active:
				broken = append(broken, at+" fired for a version that is not active")
			case passed < 1:
				broken = append(broken, at+" fired twice or out of order")
			case s.unbroken && data.Missed != passed-1:
				broken = append(broken, fmt.Sprintf("%s owns up to %d of %d missed times", at, data.Missed, passed-1))
			}
			s.fired, s.unbroken = data.ScheduledFor, true
		}
		skills[e.Subject] = s
	}
	return broken
}

func (h history) checkHealth() (broken []string) {
	for _, r := range h.requests {
		if r.damage != "" || strings.Contains(r.problem, "skillbus verify") {
			broken = append(broken, fmt.Sprintf("a healthy log was taken for damaged: %s: %s%s", r.skill, r.damage, r.problem))
		}
	}
	for _, e := range h.log {
		if aside, ok := e.Data.(*events.MessageSetAside); ok {
			broken = append(broken, fmt.Sprintf("position %d was set aside: %s", aside.Position, aside.Reason))
		}
	}
	return slices.Compact(broken)
}

// oneSkill is how a skill would behave on one machine that never fails.
var oneSkill = porcupine.Model{
	Init: func() any { return standing{} },
	Step: func(state, input, _ any) (bool, any) {
		s, r := state.(standing), input.(request)
		switch r.verb {
		case submit:
			return r.answer != refused, standing{r.digest, s.active}
		case api.Approve:
			return r.answer != refused, standing{s.newest, r.digest}
		case api.Revoke:
			if r.answer == refused {
				return s.active != r.digest, s
			}
			return s.active == r.digest, standing{s.newest, ""}
		}
		return r.answer == done && r.saw == s, s
	},
}

// checkOrder checks that each skill's requests are linearizable. One with no
// answer may take effect at any later time if the log has its event, and must
// have no effect if not.
func (h history) checkOrder() (broken []string) {
	logged, skills := h.changes(), map[string][]porcupine.Operation{}
	for _, r := range h.requests {
		start := h.requests[0].sent
		op := porcupine.Operation{Input: r, Call: int64(r.sent.Sub(start)), Return: int64(r.answered.Sub(start))}
		if r.answer == unknown {
			if op.Return = math.MaxInt64; logged[r.change()] == 0 {
				continue
			}
		}
		skills[r.skill] = append(skills[r.skill], op)
	}
	for name, ops := range skills {
		if result := porcupine.CheckOperationsTimeout(oneSkill, ops, time.Minute); result != porcupine.Ok {
			broken = append(broken, fmt.Sprintf("the requests about %s are not linearizable (%s)", name, result))
		}
	}
	return broken
}

// String lists the requests and then the log, for whoever must find a cause.
func (h history) String() string {
	const clock = "15:04:05.000"
	var text strings.Builder
	for _, r := range h.requests {
		fmt.Fprintln(&text, r.sent.Format(clock), r.answered.Format(clock), r.skill, r.verb, api.ShortDigest(r.digest), r.decision, r.answer,
			api.ShortDigest(r.saw.newest), api.ShortDigest(r.saw.active), r.problem)
	}
	for _, e := range h.log {
		fmt.Fprintf(&text, "%s #%d %s %s %.150s\n", e.Time.Local().Format(clock), e.Position, e.Subject, e.Data.Name(), fmt.Sprint(e.Data))
	}
	return text.String()
}
