package api

import (
	"slices"
	"time"
)

// Health says whether the gate is doing its work.
type Health struct {
	// Workers has an entry for every role.
	Workers []Workers `json:"workers"`
	Queue   Queue     `json:"queue"`
	// Held says why agents and triggers wait for an owner, if they do.
	Held string `json:"held,omitempty"`
	// Problems lists the parts of live processes that are stuck or failing.
	Problems []Problem `json:"problems,omitempty"`
	// Lags has an entry for each role that takes work from the log, and for an
	// owner one for each subscriber.
	Lags []Lag `json:"lags"`
	// Destinations says how notifications are faring. Only an owner gets it.
	Destinations []Destination `json:"destinations,omitempty"`
}

// OK reports whether every role has a live worker, and nothing is held, stuck
// or failing.
func (h Health) OK() bool {
	return h.Held == "" && len(h.Problems) == 0 && !slices.ContainsFunc(h.Workers, Workers.Absent)
}

// Problem is a part of a server that is not doing its work.
type Problem struct {
	// Part names it, such as "scheduler" or "sync".
	Part  string    `json:"part"`
	Since time.Time `json:"since"`
	// Stuck says that it has given no sign of life. Otherwise it is failing.
	Stuck bool `json:"stuck"`
	// Error says why it is failing. Only an owner gets it.
	Error string `json:"error,omitempty"`
}

// Workers counts the processes that run a role.
type Workers struct {
	Role string `json:"role"`
	Live int    `json:"live"`
}

// Absent reports whether no process runs the role.
func (w Workers) Absent() bool { return w.Live == 0 }

// Queue is the drafts that wait for an owner.
type Queue struct {
	Pending   int `json:"pending"`
	Unscanned int `json:"unscanned"`
	// Deleted counts the active skills that their sources have lost, and that wait
	// to be revoked or kept.
	Deleted int `json:"deleted_upstream,omitempty"`
	// ByRule counts those of Pending that a followed source's rule will approve.
	ByRule int `json:"by_rule,omitempty"`
	// Oldest is when the one that has waited longest for a person was submitted.
	Oldest time.Time `json:"oldest,omitzero"`
}

// Lag is how far one reader of the log is behind.
type Lag struct {
	// Role is a worker's role, or "subscriber".
	Role string `json:"role"`
	// Name is a subscriber's token.
	Name string `json:"name,omitempty"`
	// Events counts those that it has yet to acknowledge.
	Events uint64 `json:"events"`
}

// Destination is how the notifier is faring with one place that it sends to.
// No field holds a secret, or any of an address but a host that the
// configuration file states.
type Destination struct {
	Name string `json:"name"`
	Type string `json:"type"`
	// Pending counts the events that the notifier has yet to send or pass over.
	Pending int `json:"pending"`
	// Failing says that the last attempt failed, and LastError why.
	Failing   bool   `json:"failing"`
	LastError string `json:"last_error,omitempty"`
	// Since is when the destination began to fail, recovered or was added.
	Since time.Time `json:"since"`
	// SetAside counts the events that were given up on, because the receiver
	// kept refusing them. Each is a MessageSetAside in the log.
	SetAside int `json:"set_aside"`
}

// Verification is the result of reading the whole store.
type Verification struct {
	// Position is the last in the log that was checked.
	Position uint64  `json:"position"`
	Archives int     `json:"archives"`
	Faults   []Fault `json:"faults"`
}

// Fault is something in the store that is damaged or missing.
type Fault struct {
	// Skill is empty if the log does not tell which one is affected.
	Skill string `json:"skill,omitempty"`
	// Digest names the version whose archive is at fault.
	Digest  string `json:"digest,omitempty"`
	Problem string `json:"problem"`
	Remedy  string `json:"remedy"`
}

// Resumption is the answer to resuming the gate.
type Resumption struct {
	// Lifted is false if the gate was not held.
	Lifted bool `json:"lifted"`
}
