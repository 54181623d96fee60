package api

import (
	"time"

	"github.com/skillbus/skillbus/events"
)

// SourceRequest adds a source, or changes the settings of one that has the same
// repository.
type SourceRequest struct {
	Scope string `json:"scope"`
	events.Repository
	// Agent is whom its new skills belong to. The default is the built-in agent on a
	// server that only its own machine can reach, and otherwise the owner who asks.
	Agent string `json:"agent,omitempty"`
	// FollowSeconds is how long an update that asks for nothing new waits to be
	// approved by rule. To set it is to trust everyone who can push to the source.
	FollowSeconds *int64 `json:"follow_seconds,omitempty"`
}

// Source is a git repository whose skills become drafts in its scope.
type Source struct {
	SourceRequest
	Ceiling string `json:"ceiling"`
	// By is the owner who last set it up, and Added when.
	By    string    `json:"by"`
	Added time.Time `json:"added"`
	// With is the second owner who agreed to follow it, if two did.
	With string `json:"with,omitempty"`
	// FollowStopped says why the rule approves nothing, although the source is followed.
	FollowStopped FollowReason `json:"follow_stopped,omitempty"`
	// FollowVote waits for a second owner to ask for the same.
	FollowVote *FollowVote `json:"follow_vote,omitempty"`
	// Commit is the last that was pulled whole, and Pulled when. The fields from
	// here to ProblemCount describe it.
	Commit       string                 `json:"commit,omitempty"`
	Pulled       time.Time              `json:"pulled,omitzero"`
	Skills       int                    `json:"skills"`
	Problems     []events.SourceProblem `json:"problems,omitempty"`
	ProblemCount int                    `json:"problem_count,omitempty"`
	// Pulling is the commit whose drafts are being made, if any.
	Pulling string `json:"pulling,omitempty"`
	// Error says why it cannot be pulled, and FailingSince since when.
	Error        string    `json:"error,omitempty"`
	FailingSince time.Time `json:"failing_since,omitzero"`
	// Pending counts its waiting drafts, and Unscanned those still without a scan or
	// a second opinion. Approving counts those that its rule is about to approve.
	Pending   int `json:"pending"`
	Unscanned int `json:"unscanned"`
	Approving int `json:"approving,omitempty"`
	// Deleted names its active skills that the repository has lost, and that an
	// owner has yet to revoke or keep.
	Deleted []string `json:"deleted,omitempty"`
}

// Busy reports whether a pull, or the scan or the approval by rule of a draft, is under way.
func (s Source) Busy() bool { return s.Error == "" && s.Pulling != "" || s.Unscanned+s.Approving > 0 }

// Follow returns how long an update waits to be approved by rule, and whether
// any is.
func (r SourceRequest) Follow() (wait time.Duration, followed bool) {
	if r.FollowSeconds == nil {
		return 0, false
	}
	return time.Duration(*r.FollowSeconds) * time.Second, true
}

// Deletion says that an active skill's source no longer has it.
type Deletion struct {
	Commit string    `json:"commit"`
	Time   time.Time `json:"time"`
	// KeptBy is the owner who chose to keep the skill. Until one has, or has
	// revoked it, it waits in the queue.
	KeptBy string `json:"kept_by,omitempty"`
}

// Undecided reports whether an owner has yet to revoke or keep the skill. A nil
// d is decided.
func (d *Deletion) Undecided() bool { return d != nil && d.KeptBy == "" }

// ShortCommit is the start of a commit's hash, as git shows it.
func ShortCommit(commit string) string { return commit[:min(len(commit), 10)] }

// RefuseEdit is the refusal of a draft by hand in a source's scope.
func RefuseEdit(name string) error {
	return RefuseField(Conflict, "scope",
		"%s is in a source's scope, which changes only in its repository; push the change there, or submit a copy under another name", name)
}

// FollowVote is one owner's wish to follow a source, which waits for another's.
type FollowVote struct {
	By            string `json:"by"`
	Agent         string `json:"agent"`
	FollowSeconds int64  `json:"follow_seconds"`
	// TooFewApprovers says that no other owner can agree.
	TooFewApprovers bool `json:"too_few_approvers,omitempty"`
}
