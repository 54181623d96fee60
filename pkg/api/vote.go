package api

import (
	"time"

	"github.com/skillbus/skillbus/events"
)

// Vote is one person's approval, which waits for another's of the same version,
// scan and grant.
type Vote struct {
	By   string    `json:"by"`
	Time time.Time `json:"time"`
	// Verb is Approve or ChangeGrant.
	Verb     Verb                `json:"verb"`
	Digest   string              `json:"digest"`
	Grant    []events.Permission `json:"grant"`
	Rollback bool                `json:"rollback,omitempty"`
	Note     string              `json:"note,omitempty"`
}

// VersionVotes returns those of the skill's votes that are on d.Version.
func (d Detail) VersionVotes() (votes []Vote) {
	for _, vote := range d.Votes {
		if vote.Digest == d.Version.Digest {
			votes = append(votes, vote)
		}
	}
	return votes
}

// FollowVote is one owner's wish to follow a source, which waits for another's.
type FollowVote struct {
	By            string `json:"by"`
	Agent         string `json:"agent"`
	FollowSeconds int64  `json:"follow_seconds"`
	// TooFewApprovers says that no other owner can agree.
	TooFewApprovers bool `json:"too_few_approvers,omitempty"`
}
