package api

import (
	"time"

	"github.com/skillbus/skillbus/events"
)

const (
	// MaxOutput is the most bytes of a run's output that are kept.
	MaxOutput = 128 << 10
	// LongestClaim is the most time that a runner may claim for one run.
	LongestClaim = 25 * time.Hour
)

// Run is a trigger and what became of it.
type Run struct {
	// ID is that of the TriggerFired event.
	ID     string    `json:"id"`
	Skill  string    `json:"skill"`
	Digest string    `json:"digest"`
	Agent  string    `json:"agent"`
	Status RunStatus `json:"status"`
	// Cron is the trigger that came due. It is empty if an owner, By, asked.
	Cron         string    `json:"cron,omitempty"`
	By           string    `json:"by,omitempty"`
	ScheduledFor time.Time `json:"scheduled_for"`
	Missed       int       `json:"missed,omitempty"`
	// Skipped counts the earlier times that a skipped run stands for as well.
	Skipped  int       `json:"skipped,omitempty"`
	Runner   string    `json:"runner,omitempty"`
	Started  time.Time `json:"started,omitzero"`
	Deadline time.Time `json:"deadline,omitzero"`
	Finished time.Time `json:"finished,omitzero"`
	// Detail says in one line why a run did not succeed, or must stop. It may
	// come from the agent.
	Detail     string `json:"detail,omitempty"`
	OutputSize int64  `json:"output_size"`
	// Sandboxed says that the runner held the run to its grant. A run that has
	// started without it could reach whatever its agent can.
	Sandboxed bool `json:"sandboxed"`
	// ReachedHosts and BlockedHosts are what the sandbox admitted and refused.
	ReachedHosts []string `json:"reached_hosts,omitempty"`
	BlockedHosts []string `json:"blocked_hosts"`
	// RefusedTools are those that the agent was not allowed to use.
	RefusedTools []string `json:"refused_tools,omitempty"`
}

// Troubled reports whether the run went wrong: by its status, or by being refused a
// host or a tool, whatever it then exited with.
func (r Run) Troubled() bool {
	return r.Status.Troubled() || r.Status == RunSucceeded && len(r.BlockedHosts)+len(r.RefusedTools) > 0
}

// Unsandboxed reports whether the run started with no sandbox to hold it to its grant.
func (r Run) Unsandboxed() bool { return !r.Started.IsZero() && !r.Sandboxed }

// RunStatus is where a run stands.
type RunStatus string

// The statuses of a run: one for each events.Outcome, and four before that.
const (
	RunWaiting RunStatus = "waiting"
	// RunSkipped was overtaken, by a later trigger or an owner's decision,
	// before any runner claimed it. So is the latest due time, if it was missed.
	RunSkipped RunStatus = "skipped"
	RunRunning RunStatus = "running"
	// RunStopping tells the runner to end the command.
	RunStopping RunStatus = "stopping"

	RunSucceeded   = RunStatus(events.Succeeded)
	RunFailed      = RunStatus(events.Failed)
	RunTimedOut    = RunStatus(events.TimedOut)
	RunInterrupted = RunStatus(events.Interrupted)
	RunStopped     = RunStatus(events.Stopped)
	RunUnclaimed   = RunStatus(events.Unclaimed)
)

// Troubled reports whether an owner should hear of a run with this status.
func (s RunStatus) Troubled() bool {
	return s == RunFailed || s == RunTimedOut || s == RunInterrupted || s == RunUnclaimed
}

// Runs is a list of runs.
type Runs struct {
	Runs []Run `json:"runs"`
}

// Claim asks for the sole right to carry out a run.
type Claim struct {
	// Runner must differ from the name of every other runner of the agent. The
	// same runner may repeat its claim until it has finished the run.
	Runner string `json:"runner"`
	// Seconds is how long the claim lasts. A run that is not finished by then
	// is closed as interrupted, and never repeated.
	Seconds int `json:"seconds"`
	// Sandboxed says that the runner will hold the run to its grant.
	Sandboxed bool `json:"sandboxed,omitempty"`
}

// Ending is a runner's report on a run that it claimed.
type Ending struct {
	Runner  string         `json:"runner"`
	Outcome events.Outcome `json:"outcome"`
	// Detail is one line, which subscribers can read. Output they cannot.
	Detail string `json:"detail,omitempty"`
	Output []byte `json:"output,omitempty"`
	events.Reach
}
