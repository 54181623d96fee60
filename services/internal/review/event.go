package review

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
)

// Description is an event in words. Who acted, Action, the skill if there is one,
// and Object read as a sentence. Any part may hold a skill's text, unescaped.
type Description struct{ Action, Object, Note string }

// ActivityOf puts in words an event in which by acted.
func ActivityOf(e events.Event, by string) api.Activity {
	d, _ := Describe(e)
	a := api.Activity{
		Position: e.Position, Time: e.Time, By: by, Principal: e.Principal, Event: e.Data.Name(),
		Action: d.Action, Digest: events.DigestOf(e.Data), Object: d.Object, Note: d.Note,
	}
	if e.Subject != events.Server {
		a.Skill = e.Subject
	}
	return a
}

// Describe puts an event in words. A kind that has none is given as its JSON.
func Describe(e events.Event) (d Description, known bool) {
	for _, describe := range []func(events.Data) Description{aboutVersion, aboutAudience, aboutRun, aboutSource, aboutCredential, aboutServer} {
		if d = describe(e.Data); d.Action == "" {
			continue
		}
		if e.Erased {
			// What is left of a scan would read as "no warnings".
			d.Object, d.Note = "", clauses("; ", d.Note, "its text was erased")
		}
		if digest := events.DigestOf(e.Data); digest != "" {
			d.Object = clauses(", ", api.ShortDigest(digest), d.Object)
		}
		return d, true
	}
	fields, _ := json.Marshal(e.Data)
	return Description{Action: e.Data.Name(), Note: string(fields)}, false
}

func aboutVersion(data events.Data) Description {
	switch data := data.(type) {
	case *events.SkillCreated:
		return Description{"submitted", "", originNote(data.Origin)}
	case *events.SkillScanned:
		return Description{"scanned", worstWarning(data.Findings), ""}
	case *events.OpinionRecorded:
		return Description{"got a second opinion on", worstWarning(data.Findings), ""}
	case *events.SkillApproved:
		return Description{"approved", "", approvalNote(data)}
	case *events.VoteCast:
		note := clauses("; ", "waiting for a second person", when(data.Rollback, "a rollback"), permissions("grant: ", data.Grant), data.Note)
		return Description{"voted for", when(data.Verb == string(api.ChangeGrant), "a wider grant"), note}
	case *events.VotesRejected:
		return Description{"rejected the votes for", "", data.Reason}
	case *events.GrantPrepared:
		return Description{"chose the grant of", "", permissions("", data.Grant)}
	case *events.GrantChanged:
		note := clauses("; ", together(data.With), permissions("added ", data.Added), permissions("removed ", data.Removed), data.Note)
		return Description{"changed the grant of", "", note}
	case *events.SkillRejected:
		return Description{"rejected", "", data.Reason}
	case *events.SkillRevoked:
		return Description{"revoked", "", data.Reason}
	case *events.SkillErased:
		return Description{"erased", "", data.Reason}
	}
	return Description{}
}

func aboutAudience(data events.Data) Description {
	switch data := data.(type) {
	case *events.SkillShared:
		return Description{Action: "shared"}
	case *events.SkillUnshared:
		return Description{Action: "unshared"}
	case *events.SkillAssigned:
		return Description{"assigned", "to " + data.Agent, ""}
	case *events.SkillPublished:
		return Description{"published", when(data.Public, "in the public index too"), ""}
	case *events.SkillUnpublished:
		return Description{Action: "unpublished"}
	case *events.SkillAdded:
		return Description{"added", when(data.Agent != data.By, "for "+data.Agent), ""}
	case *events.SkillRemoved:
		return Description{"removed", when(data.Agent != data.By, "for "+data.Agent), ""}
	}
	return Description{}
}

func aboutRun(data events.Data) Description {
	switch data := data.(type) {
	case *events.TriggerFired:
		due := when(data.Cron != "", data.Cron+", due "+data.ScheduledFor.Local().Format(time.DateTime))
		return Description{"triggered", "for " + data.Agent, clauses(", ", due, when(data.Missed > 0, fmt.Sprintf("after %d missed", data.Missed)))}
	case *events.RunStarted:
		return Description{"began a run of", "as " + data.Agent, when(!data.Sandboxed, "not sandboxed")}
	case *events.RunFinished:
		denials := strings.Join(Denials(data.BlockedHosts, data.RefusedTools), "; ")
		return Description{"ended a run of", string(data.Outcome), clauses("; ", data.Detail, denials)}
	case *events.RunDismissed:
		return Description{"dismissed a troubled run of", "", ""}
	}
	return Description{}
}

func aboutSource(data events.Data) Description {
	switch data := data.(type) {
	case *events.SourceAdded:
		return Description{"set up the source", data.Scope, sourceNote(data)}
	case *events.FollowProposed:
		return Description{"voted to follow the source", data.Scope, sourceNote(&data.SourceAdded)}
	case *events.SourceRemoved:
		return Description{"removed the source", data.Scope, ""}
	case *events.SourceFetched:
		return Description{"fetched the source", data.Scope, commit(data.Commit)}
	case *events.SourcePulled:
		return Description{"pulled the source", data.Scope, fmt.Sprintf("%s, skills: %d, problems: %d", commit(data.Commit), data.Skills, data.ProblemCount)}
	case *events.SourceFailed:
		return Description{"could not pull the source", data.Scope, data.Error}
	case *events.SourceStalled:
		return Description{"asked for a person to look at the source", data.Scope, clauses("; ", data.Error, fmt.Sprintf("drafts: %d", len(data.Drafts)))}
	case *events.DraftWithdrawn:
		return Description{"withdrew", "", "its source no longer has these files, as of " + commit(data.Commit)}
	case *events.SkillDeletedUpstream:
		return Description{"found that its source deleted", "", "as of " + commit(data.Commit)}
	case *events.SkillKept:
		return Description{"kept", "", "although its source deleted it"}
	case *events.UpdatesApproved:
		return Description{"listed what rules approved", "", fmt.Sprintf("updates: %d", len(data.Updates))}
	}
	return Description{}
}

var suspensions = map[string]string{
	events.InNoGroup:         "no longer in a listed group",
	events.RefusedByProvider: "the identity provider has ended their sign-in",
	events.Unconfirmed:       "the identity provider has not confirmed their groups in time",
}

func groupRights(groups []events.Group) string {
	var all []string
	for _, group := range groups {
		all = append(all, group.Name+": "+rights(group.Role, group.Ceiling, group.Scopes))
	}
	return strings.Join(all, "; ")
}

func aboutCredential(data events.Data) Description {
	switch data := data.(type) {
	case *events.TokenCreated:
		return Description{"created the token", data.Token, rights(data.Role, data.Ceiling, nil)}
	case *events.TeamTokenCreated:
		return Description{"created the token", data.Token, rights(data.Role, data.Ceiling, data.Scopes)}
	case *events.AgentConnected:
		return Description{"connected the agent", data.Token, rights(data.Role, data.Ceiling, nil)}
	case *events.PersonAdmitted:
		return Description{"admitted", data.Person, fmt.Sprintf("%q at %s, in %s", data.Subject, data.Issuer, strings.Join(data.Groups, ", "))}
	case *events.PersonSuspended:
		return Description{"suspended", data.Person, suspensions[data.Reason]}
	case *events.TerminalSignedIn:
		return Description{Action: "signed a terminal in"}
	case *events.TokenReplaced:
		return Description{"replaced the token", data.Token, ""}
	case *events.TokenRevoked:
		return Description{"revoked the token", data.Token, ""}
	case *events.CodeIssued:
		return Description{"printed", "a one-time code", ""}
	case *events.OwnerSignedIn:
		return Description{"accepted", "a one-time code", ""}
	case *events.SessionStarted:
		return Description{Action: "signed in to the pages"}
	case *events.SessionEnded:
		return Description{Action: "signed out of the pages"}
	}
	return Description{}
}

func aboutServer(data events.Data) Description {
	switch data := data.(type) {
	case *events.ScheduleConfigured:
		return Description{"set the schedule", "", clauses(", ", "zone "+data.Timezone, when(data.QuietHours != "", "quiet hours "+data.QuietHours),
			"triggers at least "+seconds(data.MinIntervalSeconds)+" apart", "catching up for "+seconds(data.CatchUpSeconds))}
	case *events.CeilingConfigured:
		return Description{"set the user's ceiling", "to " + data.Ceiling, ""}
	case *events.ApprovalConfigured:
		return Description{"set the approvers", "to " + string(data.Approvers), ""}
	case *events.SignInConfigured:
		return Description{"set the identity provider", "to " + cmp.Or(data.Issuer, "none"), groupRights(data.Groups)}
	case *events.ScannerConfigured:
		return Description{"set the scanner's rules", "to " + api.ShortDigest(data.Rules), ""}
	case *events.OpinionConfigured:
		return Description{"set the model for second opinions", "to " + cmp.Or(api.ShortDigest(data.Model), "none"), ""}
	case *events.MessageSetAside:
		return Description{"set aside", fmt.Sprintf("event %d in the %s", data.Position, data.Worker), data.Reason}
	case *events.LogTrimmed:
		return Description{"trimmed", "old triggers and runs", ""}
	case *events.LogErased:
		return Description{"destroyed", "the text of erased events", ""}
	case *events.LogRestored:
		return Description{"restored", "the backup of " + data.BackupTime.UTC().Format(time.RFC3339), ""}
	case *events.GateResumed:
		return Description{"resumed the gate", "", when(len(data.Lost) > 0, fmt.Sprintf("gaps in the log let pass: %d", len(data.Lost)))}
	}
	return Description{}
}

func worstWarning(findings []events.Finding) string {
	if len(findings) == 0 || !findings[0].IsWarning() {
		return "no warnings"
	}
	return fmt.Sprintf("flagged: %s:%d: %s", findings[0].File, findings[0].Line, findings[0].Message)
}

func approvalNote(approval *events.SkillApproved) string {
	rule := ""
	if r := approval.Rule; r != nil {
		rule = fmt.Sprintf("by the rule that %s set for the source %s, at %s", r.SetBy, r.Source, commit(r.Commit))
	}
	accepted := when(len(approval.Accepted) > 0, fmt.Sprintf("warnings accepted: %d", len(approval.Accepted)))
	return clauses("; ", rule, together(approval.With), when(approval.Rollback, "a rollback"), when(approval.Unconfined, "unconfined"),
		accepted, approval.Note)
}

// together names the first of two people who approved.
func together(with string) string { return when(with != "", "with "+with) }

func originNote(origin *events.Origin) string {
	if origin == nil {
		return ""
	}
	return fmt.Sprintf("from %s, %s, %s", origin.Repository, commit(origin.Commit), origin.Path)
}

func sourceNote(source *events.SourceAdded) string {
	following := "not followed"
	if source.FollowSeconds != nil {
		following = "followed after " + seconds(*source.FollowSeconds)
	}
	return clauses(", ", source.URL, when(source.Ref != "", "ref "+source.Ref), when(source.Path != "", "path "+source.Path),
		following, together(source.With))
}

func rights(role, ceiling string, scopes []string) string {
	return clauses(", ", role, "up to "+ceiling, when(len(scopes) > 0, "in "+strings.Join(scopes, ", ")))
}

func permissions(label string, all []events.Permission) string {
	texts := make([]string, len(all))
	for i, p := range all {
		texts[i] = p.String()
	}
	return when(len(all) > 0, label+strings.Join(texts, ", "))
}

func commit(id string) string { return "commit " + api.ShortCommit(id) }

func seconds(n int64) string { return (time.Duration(n) * time.Second).String() }

// when returns the text if the condition holds, and otherwise "".
func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

// clauses joins the parts that are not empty.
func clauses(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}
