package events

import "time"

// TokenCreated issues a token, in place of any other with that name. The event's
// ID is the token's. The hash of its secret is stored beside the event, never in it.
type TokenCreated struct {
	Token   string `json:"token"`
	Role    string `json:"role"`
	Ceiling string `json:"ceiling"`
	// By is empty for the tokens that the server issues itself.
	By string `json:"by,omitempty"`
}

// TokenRevoked ends a token and its sessions.
type TokenRevoked struct {
	Token string `json:"token"`
	By    string `json:"by"`
}

// CodeIssued says that a server printed a one-time sign-in code. It ends any
// earlier one. The event's ID is the code's.
type CodeIssued struct {
	Expires time.Time `json:"expires"`
}

// OwnerSignedIn uses a one-time code up.
type OwnerSignedIn struct {
	Code string `json:"code"`
}

// SessionStarted signs a browser in. The event's ID is the session's.
type SessionStarted struct {
	Token   string    `json:"token"`
	Expires time.Time `json:"expires"`
}

// SessionEnded signs a browser out.
type SessionEnded struct {
	Session string `json:"session"`
}

// ScheduleConfigured sets the rules that every scheduler and author follows.
type ScheduleConfigured struct {
	Timezone           string `json:"timezone"`
	QuietHours         string `json:"quiet_hours"`
	MinIntervalSeconds int64  `json:"min_interval_seconds"`
	CatchUpSeconds     int64  `json:"catch_up_seconds"`
}

// CeilingConfigured sets the level that no token's ceiling exceeds.
type CeilingConfigured struct {
	Ceiling string `json:"ceiling"`
}

// ScannerConfigured says which rules are in force. A version that other rules
// scanned cannot be approved until it has been scanned again.
type ScannerConfigured struct {
	// Rules is the digest of the scanner's engine and rule set.
	Rules string `json:"rules"`
}

// MessageSetAside says that a worker gave up on the message at Position.
type MessageSetAside struct {
	Worker   string `json:"worker"`
	Position uint64 `json:"position"`
	Reason   string `json:"reason"`
}

// Span is the positions in the log from First to Last, both included.
type Span struct {
	First uint64 `json:"first"`
	Last  uint64 `json:"last"`
}

// LogTrimmed announces the removal of old trigger and run events, so that the
// gap they leave is not taken for damage.
type LogTrimmed struct {
	// Positions are those of the events to be removed, in order.
	Positions []Span `json:"positions"`
}

// LogRestored says that the log was filled from a backup, which may lack later
// revocations. Agents' tokens, delivery and triggers wait for GateResumed.
type LogRestored struct {
	BackupTime time.Time `json:"backup_time"`
	// First is the position of the first restored event.
	First uint64 `json:"first"`
}

// GateResumed says that an owner has checked a restored or damaged log.
type GateResumed struct {
	// Lost holds the positions of the lost events that the owner let pass.
	Lost []Span `json:"lost,omitempty"`
	By   string `json:"by"`
}

// Name implements Data.
func (*TokenCreated) Name() string { return "TokenCreated" }

// Name implements Data.
func (*TokenRevoked) Name() string { return "TokenRevoked" }

// Name implements Data.
func (*CodeIssued) Name() string { return "CodeIssued" }

// Name implements Data.
func (*OwnerSignedIn) Name() string { return "OwnerSignedIn" }

// Name implements Data.
func (*SessionStarted) Name() string { return "SessionStarted" }

// Name implements Data.
func (*SessionEnded) Name() string { return "SessionEnded" }

// Name implements Data.
func (*ScheduleConfigured) Name() string { return "ScheduleConfigured" }

// Name implements Data.
func (*CeilingConfigured) Name() string { return "CeilingConfigured" }

// Name implements Data.
func (*ScannerConfigured) Name() string { return "ScannerConfigured" }

// Name implements Data.
func (*MessageSetAside) Name() string { return "MessageSetAside" }

// Name implements Data.
func (*LogTrimmed) Name() string { return "LogTrimmed" }

// Name implements Data.
func (*LogRestored) Name() string { return "LogRestored" }

// Name implements Data.
func (*GateResumed) Name() string { return "GateResumed" }
