package lifecycle

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/policy"
)

// Allowance names a host that a run was blocked from, as an owner saw it.
type Allowance struct {
	Skill, Run, Digest, Host string
	Revision                 int
}

// BlockedHost is a host that a run was refused, and what can be done about it.
type BlockedHost struct {
	Allowance
	// Granted says that the active version's grant covers the host now.
	Granted bool
	// NeedsSecond says that allowing it would only cast a vote, and Voted that the
	// caller has cast that vote.
	NeedsSecond, Voted bool
	// Refusal says why the caller cannot allow it and run the skill again.
	Refusal error
}

// BlockedHosts lists the hosts that a run was refused.
func (s *State) BlockedHosts(by Principal, name, id string, now time.Time) ([]BlockedHost, error) {
	sk, run, err := s.findRun(by, name, id)
	if err != nil {
		return nil, err
	}
	var hosts []BlockedHost
	for _, host := range run.blockedTargets() {
		blocked := BlockedHost{Allowance: Allowance{Skill: name, Run: id, Digest: run.Digest, Host: host, Revision: s.revision(name)}}
		if v := sk.Active; v != nil {
			blocked.Granted = len(policy.GrantOf(v.Grant, v.Level).Objections(api.Use{Hosts: []string{host}})) == 0
		}
		var d api.Decision
		if d, blocked.Refusal = s.Allow(by, blocked.Allowance, now); blocked.Refusal == nil {
			planned, _ := s.Decide(by, name, d) // Allow has found no refusal.
			_, blocked.NeedsSecond = planned.(*events.VoteCast)
			blocked.Voted = s.voteFor(by, sk, d) != nil
		}
		hosts = append(hosts, blocked)
	}
	return hosts, nil
}

// blockedTargets lists what could be allowed. For loopback that is each refused port,
// since the address alone would open every service on the runner's machine.
func (r *run) blockedTargets() []string {
	if r.ended == nil {
		return nil
	}
	targets := slices.Clone(r.BlockedHosts)
	for _, port := range r.ended.BlockedPorts {
		targets = slices.DeleteFunc(targets, func(host string) bool { return host == cleanHost(port) })
	}
	return append(targets, r.ended.BlockedPorts...)
}

// Allow returns the decision that adds a blocked host to the grant of the run's own
// version, if by may make it and then trigger the skill. Its ID follows from the
// allowance, so a repeat grants once and, as the trigger's key, runs once.
func (s *State) Allow(by Principal, a Allowance, now time.Time) (api.Decision, error) {
	if err := s.Authorize(by, Grant, Target{Skill: a.Skill, Digest: a.Digest}); err != nil {
		return api.Decision{}, err
	}
	sk, run, err := s.findRun(by, a.Skill, a.Run)
	switch {
	case err != nil:
		return api.Decision{}, err
	case a.Revision == 0 || a.Digest != run.Digest || !slices.Contains(run.blockedTargets(), a.Host):
		return api.Decision{}, api.Refuse(api.Invalid, "this run was not blocked from %.260q in that version; load its page again", a.Host)
	case a.Host == events.Unreadable:
		return api.Decision{}, api.Refuse(api.Invalid, "the run asked for something that is no host's name, so there is nothing to allow")
	case strings.HasSuffix("."+a.Host, ".localhost"):
		return api.Decision{}, api.Refuse(api.Invalid, "no run reaches its own machine by name; have the skill use 127.0.0.1, and allow that")
	case sk.Active == nil || sk.Active.Digest != run.Digest:
		return api.Decision{}, api.Refuse(api.Conflict, "the version that ran is no longer active, so its grant cannot change")
	}
	d := api.Decision{
		ID: fmt.Sprintf("allow-%.16x", sha256.Sum256(fmt.Append(nil, a))), Verb: api.ChangeGrant, Digest: a.Digest, Revision: a.Revision,
		Add: []events.Permission{{Kind: events.GrantHost, Value: a.Host}},
	}
	_, cannotGrant := s.Decide(by, a.Skill, d)
	_, cannotRun := s.Trigger(by, a.Skill, d.ID, now)
	return d, cmp.Or(cannotGrant, cannotRun)
}
