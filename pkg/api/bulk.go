package api

// Listed is a version as a list showed it.
type Listed struct {
	// Name is the full name.
	Name   string `json:"name"`
	Digest string `json:"digest"`
	// Scan is empty if none had finished.
	Scan string `json:"scan"`
}

// Selection is every skill that a query selects, among those that the caller reviews.
type Selection struct {
	// Position is where the log stood.
	Position uint64     `json:"position"`
	Skills   []Selected `json:"skills"`
}

// Selected is a skill's current version.
type Selected struct {
	Listed
	// Changed is the position at which it was last submitted, scanned or decided on.
	Changed uint64 `json:"changed"`
}

// BulkAction is what can be done to skills without opening them.
type BulkAction string

// The bulk actions.
const (
	BulkApprove BulkAction = "approve"
	BulkReject  BulkAction = "reject"
	BulkPublish BulkAction = "publish"
)

// MaxBulk is the most skills in one Bulk.
const MaxBulk = 200

// Bulk is one action on up to 200 listed versions. Each succeeds or is left out by itself.
type Bulk struct {
	Action BulkAction `json:"action"`
	Skills []Listed   `json:"skills"`
	// Reason is needed to reject.
	Reason string `json:"reason,omitempty"`
	// Unconfined leaves unconfined the new skills that declare no tool or domain.
	Unconfined bool `json:"unconfined,omitempty"`
	// DryRun changes nothing, and says which would be left out.
	DryRun bool `json:"dry_run,omitempty"`
}

// BulkReport has a result for each skill of a Bulk, in the same order.
type BulkReport struct {
	Results []BulkResult `json:"results"`
}

// BulkResult is what became of one skill.
type BulkResult struct {
	Listed
	// Done says that it took effect, or that it is the first of two approvals.
	Done bool `json:"done"`
	// LeftOut says why nothing was done, in words that follow "it".
	LeftOut string `json:"left_out,omitempty"`
	// Unconfined, AwaitsSecond and TooFewApprovers describe an approval.
	Unconfined      bool `json:"unconfined,omitempty"`
	AwaitsSecond    bool `json:"awaits_second,omitempty"`
	TooFewApprovers bool `json:"too_few_approvers,omitempty"`
}
