package api

import (
	"net/url"
	"strings"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/policy"
	"github.com/skillbus/skillbus/pkg/skill"
)

// Use is the tools, hosts and level of data that a skill is about to use.
type Use = policy.Use[skill.Level]

// ParseUse reads the query of a check. It refuses a parameter that it cannot read,
// since to pass over one would answer yes to a question that was not asked.
func ParseUse(rawQuery string) (Use, error) {
	query, err := url.ParseQuery(rawQuery)
	if err != nil {
		return Use{}, Refuse(Invalid, "the query cannot be read: %v", err)
	}
	use := Use{Tools: query["tool"], Hosts: query["host"]}
	for key := range query {
		if key != "tool" && key != "host" && key != "level" {
			return Use{}, Refuse(Invalid, "%.80q is not a parameter; use tool, host and level", key)
		}
	}
	for _, text := range query["level"] {
		level, err := skill.ParseLevel(text)
		if err != nil {
			return Use{}, Refuse(Invalid, "%v", err)
		}
		use.Level = max(use.Level, level)
	}
	return use, nil
}

// Grant is what one version of a skill may use: the active one, or a run's.
type Grant struct {
	Name string `json:"name"`
	// Status describes the current version.
	Status Status `json:"status"`
	// Digest is empty if the caller receives no active version. Nothing is
	// then allowed.
	Digest string `json:"digest"`
	policy.Grant[skill.Level]
	Triggers []events.Trigger `json:"triggers,omitempty"`
}

// Verdict says whether a use is allowed, and if not, why.
type Verdict struct {
	Allowed bool   `json:"allowed"`
	Reason  string `json:"reason,omitempty"`
}

// Check judges a use.
func (g Grant) Check(use Use) Verdict {
	if g.Digest == "" {
		return Verdict{Reason: "the skill " + g.Name + " has no active version, so an owner must approve it first; see skillbus show " + g.Name}
	}
	if objections := g.Objections(use); len(objections) > 0 {
		remedy := "; see skillbus grant " + g.Name
		return Verdict{Reason: "the skill " + g.Name + " was not approved for this: " + strings.Join(objections, "; ") + remedy}
	}
	return Verdict{Allowed: true}
}

// Delivery is what an agent's skills folder should hold.
type Delivery struct {
	// ETag changes whenever the rest may have.
	ETag string `json:"etag"`
	// Active lists the approved versions that the caller receives.
	Active []Delivered `json:"active"`
	// Grants holds the grant of each of Active, in the same order.
	Grants []Grant `json:"grants"`
	// Withdrawn names the caller's skills that an owner has decided on and that
	// the caller does not receive, so that no copy may stay. It leaves out a
	// damaged skill, and one whose new files an owner has submitted since.
	Withdrawn []string `json:"withdrawn"`
}

// Delivered is one active version.
type Delivered struct {
	// Name is the full name. The installed folder has it without the scope.
	Name       string `json:"name"`
	Digest     string `json:"digest"`
	Unconfined bool   `json:"unconfined,omitempty"`
}
