package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/scan"
	"github.com/skillbus/skillbus/pkg/skill"
)

// agentSkillCount is how many of a filled store's skills are not the library's.
const agentSkillCount = 10

// seedSkill is a skill to put straight into a store: scanned and approved.
type seedSkill struct {
	name, agent, cron string
	// version tells a skill's drafts apart, from 0.
	version int
}

// seedSkills returns n skills, with a trigger unless cron is "".
func seedSkills(n int, cron string) []seedSkill {
	all := make([]seedSkill, n)
	for i := range all {
		all[i] = seedSkill{name: seedName(i), agent: libraryName, cron: cron}
		if i < agentSkillCount {
			all[i].agent = agentName
		}
	}
	return all
}

func seedName(i int) string { return fmt.Sprintf("skill-%06d", i) }

func (s seedSkill) bundle() *skill.Bundle {
	frontmatter := "requires_tools: [exec]\nnetwork_domains: [api.github.com]"
	if s.cron != "" {
		frontmatter += fmt.Sprintf("\ntriggers:\n  - cron: %q", s.cron)
	}
	text := fmt.Sprintf("---\nname: %s\ndescription: %s\n%s\n---\n\n%s", s.name, s.description(), frontmatter, prose(s.version, 600))
	return must(skill.NewBundle([]skill.File{{Path: skill.FileName, Data: []byte(text)}}))
}

// description has about the length of a public skill's.
func (s seedSkill) description() string {
	return "Sort the notifications of " + s.name + " by urgency, and point out the pull requests that wait for review. " +
		"Use when the user asks what needs their attention, what changed overnight, or which reviews are overdue."
}

// history returns the events that the workers would have appended a day ago.
func (s seedSkill) history(digest, rules string, archive events.Archive) []events.Event {
	manifest := events.Manifest{
		Description: s.description(), Ceiling: skill.Public.String(),
		Tools: []string{"exec"}, Domains: []string{"api.github.com"}, Triggers: []events.Trigger{},
	}
	if s.cron != "" {
		manifest.Triggers = []events.Trigger{{Cron: s.cron}}
	}
	var history []events.Event
	add := func(data events.Data) (id string) {
		e := events.New(uuid.NewString(), s.name, 3*s.version+len(history)+1, time.Now().Add(-24*time.Hour), data)
		e.TraceParent = "00-" + strings.ReplaceAll(e.ID, "-", "") + "-00f067aa0ba902b7-00"
		history = append(history, e)
		return e.ID
	}
	add(&events.SkillCreated{Digest: digest, Author: s.agent, Agent: s.agent, Manifest: manifest, Archive: archive, Files: 1})
	scanID := add(&events.SkillScanned{Digest: digest, Rules: rules, Findings: []events.Finding{}, Usage: events.Usage{
		Tools: []events.Use{{Name: "exec", File: skill.FileName, Line: 9}}, Level: manifest.Ceiling,
	}})
	add(&events.SkillApproved{Decision: events.Decision{ID: uuid.NewString(), Digest: digest, By: "owner"}, Scan: scanID, Accepted: []events.Warning{}})
	return history
}

// fill stops the server and adds skills to its store, far sooner than they could
// be submitted. It returns the log's last position.
func (r *testServer) fill(skills []seedSkill) (end uint64) {
	r.stop()
	js, disconnect := r.connectUnsynced()
	defer disconnect()
	rules, out := must(scan.New(scan.Config{})).Digest(), asyncPublisher{js: js}
	for _, s := range skills {
		check(r.ctx.Err())
		bundle := s.bundle()
		packed := bundle.Pack()
		archive := events.Archive{ID: must(uuid.NewV7()).String(), Size: int64(len(packed))}
		out.publish("skillbus.archives."+archive.ID+".0", packed)
		for _, e := range s.history(bundle.Digest(), rules, archive) {
			out.publish(events.Subject(e.Subject, e.Data.Name()), must(json.Marshal(e)))
		}
	}
	out.flush(0)

	return must(js.Stream(r.ctx, events.Stream)).CachedInfo().State.LastSeq
}

// appendsInFlight is as many as the scheduler has.
const appendsInFlight = 256

// asyncPublisher publishes without waiting for each acknowledgement.
type asyncPublisher struct {
	js       jetstream.JetStream
	inFlight []jetstream.PubAckFuture
}

func (w *asyncPublisher) publish(subject string, body []byte) {
	w.publishMsg(&nats.Msg{Subject: subject, Data: body})
}

func (w *asyncPublisher) publishMsg(msg *nats.Msg) {
	w.inFlight = append(w.inFlight, must(w.js.PublishMsgAsync(msg)))
	w.flush(appendsInFlight)
}

// flush waits until no more than limit messages are in flight.
func (w *asyncPublisher) flush(limit int) {
	for ; len(w.inFlight) > limit; w.inFlight = w.inFlight[1:] {
		select {
		case <-w.inFlight[0].Ok():
		case err := <-w.inFlight[0].Err():
			panic(err)
		case <-time.After(time.Minute):
			panic("NATS did not acknowledge a message")
		}
	}
}
