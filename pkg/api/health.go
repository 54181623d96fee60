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
	// Oldest is when the one that has waited longest was submitted.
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
