package events

import "time"

// TriggerFired says that a skill is due. The event's ID is the run's.
type TriggerFired struct {
	Digest string `json:"digest" erase:"keep"`
	// Agent is whom to wake.
	Agent string `json:"agent" erase:"keep"`
	// Cron is the trigger that came due. It is empty if an owner, By, asked
	// for the run.
	Cron         string    `json:"cron" erase:"keep"`
	By           string    `json:"by,omitempty" erase:"keep"`
	ScheduledFor time.Time `json:"scheduled_for"`
	// Missed counts the earlier due times that passed without firing.
	Missed int `json:"missed"`
	// Skipped counts the due times in a row before this one that never ran because
	// a later trigger took their place.
	Skipped int `json:"skipped,omitempty"`
	// Request names an owner's request, so that a repeat of it does not fire.
	Request string `json:"request,omitempty" erase:"keep"`
}

// RunStarted says that a runner claimed a trigger.
type RunStarted struct {
	// Run is the ID of the TriggerFired.
	Run      string    `json:"run" erase:"keep"`
	Digest   string    `json:"digest" erase:"keep"`
	Agent    string    `json:"agent" erase:"keep"`
	Runner   string    `json:"runner" erase:"keep"`
	Deadline time.Time `json:"deadline"`
	// Sandboxed says that the runner holds the run to its grant.
	Sandboxed bool `json:"sandboxed,omitempty"`
}

// RunFinished closes a run. One that was Unclaimed may still start, if a runner
// comes before the skill's next trigger.
type RunFinished struct {
	Run     string  `json:"run" erase:"keep"`
	Digest  string  `json:"digest" erase:"keep"`
	Agent   string  `json:"agent" erase:"keep"`
	Outcome Outcome `json:"outcome" erase:"keep"`
	// Detail says in one line why a run did not succeed.
	Detail string `json:"detail,omitempty" erase:"drop"`
	// Output is stored beside the log, where subscribers cannot read it.
	Output *Archive `json:"output,omitempty" erase:"keep"`
	Reach
	// BlockedPorts holds each blocked loopback address again, with a port that was refused.
	BlockedPorts []string `json:"blocked_ports,omitempty" erase:"drop"`
	// Sandboxed is that of the RunStarted.
	Sandboxed bool `json:"sandboxed,omitempty"`
	// FailuresBefore counts the skill's runs in a row that went wrong before this one.
	FailuresBefore int `json:"failures_before,omitempty"`
	// Repeat says that the run went wrong in the same way as the one before it.
	Repeat bool `json:"repeat,omitempty"`
}

// Troubled reports whether the run went wrong: it failed, never started, or was
// refused a host or a tool, whatever it then exited with.
func (r *RunFinished) Troubled() bool {
	return r.Outcome != Stopped && (r.Outcome != Succeeded || len(r.BlockedHosts)+len(r.RefusedTools) > 0)
}

// Recovered reports whether the run is the first to go well after some that did not.
func (r *RunFinished) Recovered() bool {
	return r.Outcome == Succeeded && !r.Troubled() && r.FailuresBefore > 0
}

// MaxReach is the most entries in each list of a Reach.
const MaxReach = 20

// Unreadable stands in a Reach for an entry that is no host's or tool's name.
const Unreadable = "(unreadable)"

// Reach is what a run reached and was refused, as its runner reports it.
type Reach struct {
	ReachedHosts []string `json:"reached_hosts,omitempty" erase:"drop"`
	// BlockedHosts holds names and addresses.
	BlockedHosts []string `json:"blocked_hosts,omitempty" erase:"drop"`
	// RefusedTools are those that the agent was not allowed to use.
	RefusedTools []string `json:"refused_tools,omitempty" erase:"drop"`
}

// Outcome is how a run ended.
type Outcome string

// The ways in which a run ends.
const (
	Succeeded   Outcome = "succeeded"
	Failed      Outcome = "failed"
	TimedOut    Outcome = "timed_out"
	Interrupted Outcome = "interrupted"
	Stopped     Outcome = "stopped"
	Unclaimed   Outcome = "unclaimed"
)

// Name implements Data.
func (*TriggerFired) Name() string { return "TriggerFired" }

// Name implements Data.
func (*RunStarted) Name() string { return "RunStarted" }

// Name implements Data.
func (*RunFinished) Name() string { return "RunFinished" }

// RunDismissed says that a person has seen a run that went wrong, so that it is no
// longer listed as troubled.
type RunDismissed struct {
	Run string `json:"run" erase:"keep"`
	By  string `json:"by" erase:"keep"`
}

// Name implements Data.
func (*RunDismissed) Name() string { return "RunDismissed" }
