package lifecycle_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/review"
)

// The principals of a new memoryLog.
var (
	theOwner  = lifecycle.Principal{ID: "event-3", Credential: "event-3", Name: "owner", Role: api.Owner, Ceiling: skill.Confidential}
	highAgent = lifecycle.Principal{ID: "event-4", Credential: "event-4", Name: "high", Role: api.Agent, Ceiling: skill.Confidential}
	lowAgent  = lifecycle.Principal{ID: "event-5", Credential: "event-5", Name: "low", Role: api.Agent, Ceiling: skill.Public}
	auditor   = lifecycle.Principal{ID: "event-6", Credential: "event-6", Name: "audit", Role: api.Subscriber, Ceiling: skill.Confidential}
)

// memoryLog is a State, the events that made it, and a clock.
type memoryLog struct {
	*lifecycle.State
	records []lifecycle.Record
	now     time.Time
}

// newMemoryLog starts at noon, with quiet hours from 22:00 to 07:00.
func newMemoryLog() *memoryLog {
	l := &memoryLog{State: lifecycle.NewState(), now: time.Date(2027, 1, 4, 12, 0, 0, 0, time.UTC)}
	l.add(events.Server, &events.CeilingConfigured{Ceiling: "CONFIDENTIAL"})
	l.add(events.Server, &events.ScheduleConfigured{Timezone: "UTC", QuietHours: "22:00-07:00", MinIntervalSeconds: 60, CatchUpSeconds: 12 * 3600})
	for _, t := range []lifecycle.Principal{theOwner, highAgent, lowAgent, auditor} {
		l.add(events.Server, &events.TokenCreated{Token: t.Name, Role: string(t.Role), Ceiling: t.Ceiling.String()})
	}
	return l
}

// add folds data in by way of its JSON, as the real log does.
func (l *memoryLog) add(about string, data events.Data) {
	position := uint64(len(l.records) + 1)
	body, err := json.Marshal(events.New(fmt.Sprint("event-", position), about, l.Head(about).Next(data), l.now, data))
	if err != nil {
		panic(err)
	}
	e, err := events.Decode(body)
	if err != nil {
		panic(err)
	}
	e.Position = position
	l.records = append(l.records, lifecycle.Record{Event: e, SecretHash: e.ID})
	l.Apply(l.records[position-1])
}

// Show includes the history, as package app does.
func (l *memoryLog) Show(by lifecycle.Principal, name, digest string, now time.Time) (api.Detail, []uint64, error) {
	return show(l.State, by, name, digest, now)
}

func show(s *lifecycle.State, by lifecycle.Principal, name, digest string, now time.Time) (api.Detail, []uint64, error) {
	detail, findings, err := s.Show(by, name, digest, now)
	detail.History = review.History(s.History(by, name))
	return detail, findings, err
}

func (l *memoryLog) Delivery(by lifecycle.Principal, project string) (api.Delivery, error) {
	return deliver(l.State, by, project)
}

// deliver returns the api.Delivery that package app encodes piece by piece.
func deliver(s *lifecycle.State, by lifecycle.Principal, project string) (api.Delivery, error) {
	items, withdrawn, err := s.DeliveryItems(by, project, nil)
	if err != nil {
		return api.Delivery{}, err
	}
	delivery := api.Delivery{ETag: s.DeliveryTag(by), Active: []api.Delivered{}, Grants: []api.Grant{}, Withdrawn: withdrawn}
	for _, item := range items {
		delivered, grant := s.DescribeItem(by, item)
		delivery.Active, delivery.Grants = append(delivery.Active, delivered), append(delivery.Grants, grant)
	}
	return delivery, nil
}

// revision is the one that the owner is shown.
func (l *memoryLog) revision(name string) int {
	detail, _, _ := l.Show(theOwner, name, "", l.now)
	return detail.Revision
}

// submit asks the rule about a draft under its bare name.
func (l *memoryLog) submit(by lifecycle.Principal, d lifecycle.Draft) (events.Data, error) {
	return l.Submit(by, d.Manifest.Name, d)
}

// issue gives a name a token, past every rule.
func (l *memoryLog) issue(name string, role api.Role, ceiling skill.Level, by string) lifecycle.Principal {
	l.add(events.Server, &events.TokenCreated{Token: name, Role: string(role), Ceiling: ceiling.String(), By: by})
	p, _ := l.Named(name)
	return p
}

func (l *memoryLog) revokeToken(name string) { l.add(events.Server, &events.TokenRevoked{Token: name}) }

// on returns a function that appends what a rule decided about a skill.
func (l *memoryLog) on(name string) func(events.Data, error) (events.Data, error) {
	return func(data events.Data, err error) (events.Data, error) {
		if data != nil && err == nil {
			l.add(name, data)
		}
		return data, err
	}
}

func draftOf(name, content string, level skill.Level, crons ...string) lifecycle.Draft {
	d := lifecycle.Draft{
		Manifest: skill.Manifest{Name: name, Description: content, Ceiling: level},
		Digest:   fmt.Sprintf("sha256:%x", sha256.Sum256(fmt.Append(nil, name, content, level, crons))),
		Archive:  events.Archive{ID: content, Size: 1024},
	}
	for _, cron := range crons {
		d.Manifest.Triggers = append(d.Manifest.Triggers, skill.Trigger{Cron: cron})
	}
	return d
}

func scanOf(digest, rules string, warnings ...string) events.SkillScanned {
	scan := events.SkillScanned{Digest: digest, Rules: rules, Flagged: len(warnings) > 0}
	for _, id := range warnings {
		scan.Findings = append(scan.Findings, events.Finding{ID: id, Severity: "high"})
	}
	return scan
}

// activate takes a draft of highAgent's through its scan and approval.
func (l *memoryLog) activate(d lifecycle.Draft) error {
	name := d.Manifest.Name
	if _, err := l.on(name)(l.submit(highAgent, d)); err != nil {
		return err
	}
	l.add(name, new(scanOf(d.Digest, "rules")))
	_, err := l.on(name)(l.Decide(theOwner, name, l.Skill(name).Newest.Decide(api.Approve)))
	return err
}
