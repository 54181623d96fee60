package events

import (
	"maps"
	"reflect"
	"slices"
)

// kinds has the struct type of each kind of event.
var kinds = typesByName(
	new(SkillCreated),
	new(SkillScanned),
	new(OpinionRecorded),

	new(SkillApproved),
	new(SkillRejected),
	new(SkillRevoked),
	new(SkillErased),
	new(GrantPrepared),
	new(GrantChanged),
	new(VoteCast),
	new(VotesRejected),

	new(SkillShared),
	new(SkillUnshared),
	new(SkillAssigned),
	new(SkillPublished),
	new(SkillUnpublished),
	new(SkillAdded),
	new(SkillRemoved),

	new(TriggerFired),
	new(RunStarted),
	new(RunFinished),
	new(RunDismissed),

	new(SourceAdded),
	new(SourceRemoved),
	new(SourceFetched),
	new(SourcePulled),
	new(SourceFailed),
	new(SourceStalled),
	new(DraftWithdrawn),
	new(SkillDeletedUpstream),
	new(SkillKept),
	new(FollowProposed),
	new(UpdatesApproved),

	new(TokenCreated),
	new(TeamTokenCreated),
	new(AgentConnected),
	new(TokenReplaced),
	new(TokenRevoked),
	new(PersonAdmitted),
	new(PersonSuspended),
	new(CodeIssued),
	new(OwnerSignedIn),
	new(SessionStarted),
	new(TerminalSignedIn),
	new(SessionEnded),

	new(ScheduleConfigured),
	new(CeilingConfigured),
	new(ScannerConfigured),
	new(OpinionConfigured),
	new(ApprovalConfigured),
	new(SignInConfigured),

	new(MessageSetAside),
	new(LogTrimmed),
	new(LogErased),
	new(LogRestored),
	new(GateResumed),
)

func typesByName(all ...Data) map[string]reflect.Type {
	types := map[string]reflect.Type{}
	for _, data := range all {
		types[data.Name()] = reflect.TypeOf(data).Elem()
	}
	return types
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
