package review

import "github.com/skillbus/skillbus/services/internal/lifecycle"

var obstacles = map[lifecycle.Obstacle]string{
	lifecycle.OutOfScope:       "is not one that you review",
	lifecycle.NoLongerWaiting:  "no longer waits",
	lifecycle.AboveCeiling:     "is above your ceiling",
	lifecycle.AlreadyPublished: "is already published",
	lifecycle.InProject:        "belongs to a project",
	lifecycle.ScannedSince:     "was scanned after it was listed",
	lifecycle.Unscanned:        "has not been scanned",
	lifecycle.AwaitingOpinion:  "waits for a second opinion",
	lifecycle.Flagged:          "has warnings",
	lifecycle.HeldBack:         "is held back",
	lifecycle.AfterRefusal:     "follows a rejection or a revocation",
	lifecycle.OtherBase:        "is based on another version than the active one",
	lifecycle.HasNews:          "has something that the active version does not",
	lifecycle.ChangesGrant:     "changes the grant",
	lifecycle.OwnDraft:         "counts as your own, so others must approve it",
	lifecycle.VotedOtherGrant:  "was approved by one person with another grant",
	lifecycle.ExcludesAgent:    "is above an agent's ceiling",
}

// Obstacle says, in words that follow "it", why a draft cannot be approved from a list.
func Obstacle(o lifecycle.Obstacle) string { return obstacles[o] }

// LeftOut is Obstacle for a step of a bulk action. It is "" for one that is taken, and
// the same text for all with one cause.
func LeftOut(step lifecycle.BulkStep) string {
	if step.Standing != "" {
		return "is now " + string(step.Standing)
	}
	return Obstacle(step.LeftOut)
}
