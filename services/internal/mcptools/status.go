package mcptools

import (
	"context"
	"fmt"
	"slices"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
)

// maxListed bounds each list of remarks, since answers fill a model's context.
const maxListed = 25

func first[T any](all []T) []T { return all[:min(len(all), maxListed)] }

type nameInput struct {
	Name string `json:"name" jsonschema:"the skill's name, or SCOPE/NAME"`
}

type status struct {
	Name           string           `json:"name"`
	Status         api.Status       `json:"status" jsonschema:"PENDING_APPROVAL while a draft waits, or else APPROVED if a version is in use, or else REJECTED"`
	Digest         string           `json:"digest"`
	ActiveDigest   *string          `json:"active_digest" jsonschema:"the approved version in use, if there is one"`
	Flagged        bool             `json:"flagged"`
	Reason         string           `json:"reason,omitempty" jsonschema:"why the owner rejected or revoked it"`
	RejectedUpdate *api.Rejection   `json:"rejected_update,omitempty" jsonschema:"the newest draft, if it was rejected and the approved version stays in use"`
	Findings       []events.Finding `json:"findings,omitempty"`
	Next           string           `json:"next"`
}

func skillStatus(ctx context.Context, g Gate, in nameInput) (status, error) {
	detail, own, err := describe(ctx, g, in.Name, "")
	if !own {
		detail.Findings = nil // they quote the draft
	}
	return statusOf(detail.Summary, detail.Findings), err
}

// describe shows a version, for "" the current one, and says whether the caller
// wrote it. An owner's token never did: it also imports other people's skills.
func describe(ctx context.Context, g Gate, name, digest string) (detail api.Detail, own bool, err error) {
	if name, err = skill.FoldFullName(name); err != nil {
		return detail, false, err
	}
	detail, err = g.ShowRecent(ctx, name, digest)
	if api.CodeOf(err) == api.NotFound {
		return detail, false, fmt.Errorf("you have no skill named %s; find it with search_skills and get it with add_skill, "+
			"or write it with draft_skill", name)
	} else if err != nil {
		return detail, false, err
	}
	me, err := g.Me(ctx)
	return detail, me.Role != api.Owner && me.Name == detail.Version.Author, err
}

func statusOf(s api.Summary, findings []events.Finding) status {
	return status{
		Name: s.Name, Status: s.Status, Digest: s.Digest, ActiveDigest: s.ActiveDigest,
		Flagged: s.Flagged, Reason: s.Reason, RejectedUpdate: s.RejectedUpdate, Findings: first(findings), Next: next(s),
	}
}

func next(s api.Summary) string {
	switch {
	case s.Damage != "":
		return "The gate holds this skill back, because its record is damaged. Do not use it; ask the owner to run: skillbus verify"
	case s.RejectedUpdate != nil:
		return "The owner rejected the update, and you may still use the approved version. " +
			"Change what the reason asks for and call draft_skill, or drop the update."
	case s.Status == api.Approved:
		return "It is approved, and you may use it."
	case s.Reason != "":
		return "The owner refused exactly these files. Change what the reason asks for and call draft_skill, or drop the skill."
	case s.Status == api.Rejected && s.ActiveDigest != nil:
		return "The owner chose another version. Do not use this one; read_skill gives the approved one."
	case s.Status == api.Rejected:
		return "Another version took this one's place, and you receive none. Do not use the skill; ask the owner about it."
	case s.TooFewApprovers:
		return "It needs two people's approval, and too few are eligible. Tell the user to ask an owner. Do not use this version."
	case s.Status == api.PendingApproval && slices.ContainsFunc(s.Votes, func(v api.Vote) bool { return v.Digest == s.Digest }):
		return "One person has approved it, and it waits for a second. A new draft would start again. Do not use this version yet."
	case !s.Scanned:
		return "It waits for its scan. Call skill_status in a moment."
	case s.AwaitsOpinion && !s.Flagged:
		return "It waits for a model's second opinion. Call skill_status in a moment."
	case s.Flagged:
		return "The scanner flagged it. Fix the high and critical findings and call draft_skill again, " +
			"or tell the user why the skill needs them. Do not use this version before it is approved."
	default:
		return "Tell the user that it waits for approval, on the review page or with: skillbus approve " + s.Name + ". " +
			"Do not use this version before then."
	}
}
