package events

import (
	"maps"
	"slices"
)

var kinds = map[string]func() Data{
	"SkillCreated":    func() Data { return new(SkillCreated) },
	"SkillScanned":    func() Data { return new(SkillScanned) },
	"OpinionRecorded": func() Data { return new(OpinionRecorded) },

	"SkillApproved": func() Data { return new(SkillApproved) },
	"SkillRejected": func() Data { return new(SkillRejected) },
	"SkillRevoked":  func() Data { return new(SkillRevoked) },
	"SkillErased":   func() Data { return new(SkillErased) },
	"GrantPrepared": func() Data { return new(GrantPrepared) },
	"GrantChanged":  func() Data { return new(GrantChanged) },
	"VoteCast":      func() Data { return new(VoteCast) },
	"VotesRejected": func() Data { return new(VotesRejected) },

	"SkillShared":      func() Data { return new(SkillShared) },
	"SkillUnshared":    func() Data { return new(SkillUnshared) },
	"SkillAssigned":    func() Data { return new(SkillAssigned) },
	"SkillPublished":   func() Data { return new(SkillPublished) },
	"SkillUnpublished": func() Data { return new(SkillUnpublished) },
	"SkillAdded":       func() Data { return new(SkillAdded) },
	"SkillRemoved":     func() Data { return new(SkillRemoved) },

	"TriggerFired": func() Data { return new(TriggerFired) },
	"RunStarted":   func() Data { return new(RunStarted) },
	"RunFinished":  func() Data { return new(RunFinished) },
	"RunDismissed": func() Data { return new(RunDismissed) },

	"SourceAdded":          func() Data { return new(SourceAdded) },
	"SourceRemoved":        func() Data { return new(SourceRemoved) },
	"SourceFetched":        func() Data { return new(SourceFetched) },
	"SourcePulled":         func() Data { return new(SourcePulled) },
	"SourceFailed":         func() Data { return new(SourceFailed) },
	"SourceStalled":        func() Data { return new(SourceStalled) },
	"DraftWithdrawn":       func() Data { return new(DraftWithdrawn) },
	"SkillDeletedUpstream": func() Data { return new(SkillDeletedUpstream) },
	"SkillKept":            func() Data { return new(SkillKept) },
	"FollowProposed":       func() Data { return new(FollowProposed) },
	"UpdatesApproved":      func() Data { return new(UpdatesApproved) },

	"TokenCreated":     func() Data { return new(TokenCreated) },
	"TeamTokenCreated": func() Data { return new(TeamTokenCreated) },
	"AgentConnected":   func() Data { return new(AgentConnected) },
	"TokenReplaced":    func() Data { return new(TokenReplaced) },
	"TokenRevoked":     func() Data { return new(TokenRevoked) },
	"PersonAdmitted":   func() Data { return new(PersonAdmitted) },
	"PersonSuspended":  func() Data { return new(PersonSuspended) },
	"CodeIssued":       func() Data { return new(CodeIssued) },
	"OwnerSignedIn":    func() Data { return new(OwnerSignedIn) },
	"SessionStarted":   func() Data { return new(SessionStarted) },
	"TerminalSignedIn": func() Data { return new(TerminalSignedIn) },
	"SessionEnded":     func() Data { return new(SessionEnded) },

	"ScheduleConfigured": func() Data { return new(ScheduleConfigured) },
	"CeilingConfigured":  func() Data { return new(CeilingConfigured) },
	"ScannerConfigured":  func() Data { return new(ScannerConfigured) },
	"OpinionConfigured":  func() Data { return new(OpinionConfigured) },
	"ApprovalConfigured": func() Data { return new(ApprovalConfigured) },
	"SignInConfigured":   func() Data { return new(SignInConfigured) },

	"MessageSetAside": func() Data { return new(MessageSetAside) },
	"LogTrimmed":      func() Data { return new(LogTrimmed) },
	"LogErased":       func() Data { return new(LogErased) },
	"LogRestored":     func() Data { return new(LogRestored) },
	"GateResumed":     func() Data { return new(GateResumed) },
}

// Names lists the name of every kind of event, sorted.
func Names() []string { return slices.Sorted(maps.Keys(kinds)) }

// Trimmable reports whether old events of this kind are removed from the log.
// All others are kept for ever.
func Trimmable(data Data) bool {
	switch data.(type) {
	case *TriggerFired, *RunStarted, *RunFinished:
		return true
	}
	return false
}
