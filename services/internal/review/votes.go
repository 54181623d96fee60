package review

import (
	"strings"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/policy"
)

// TooFewApprovers is what to say when fewer than two people are eligible.
const TooFewApprovers = "Too few people are eligible: it needs two, and its authors do not count. " +
	"The built-in owner can add a reviewer; one whom another owner adds counts as that owner."

// VoteInWords says what a vote is for, and that it waits.
func VoteInWords(vote api.Vote) string {
	what := "approved"
	if vote.Verb == api.ChangeGrant {
		what = "a wider grant is approved"
	} else if vote.Rollback {
		what = "a rollback is approved"
	}
	return what + " by " + vote.By + ", waiting for a second person"
}

// GrantDifference says how a grant differs from another, or returns "".
func GrantDifference(from, to []events.Permission) string {
	var edits []string
	for _, p := range policy.Without(to, from) {
		edits = append(edits, "adds "+p.String())
	}
	for _, p := range policy.Without(from, to) {
		edits = append(edits, "removes "+p.String())
	}
	return strings.Join(edits, ", ")
}
