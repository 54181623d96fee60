// Package policy says whether a skill's declarations cover a tool, a host or a
// level of data. An empty declaration covers nothing, and so does a bare "*".
package policy

import (
	"cmp"
	"fmt"
	"strings"
)

// Level is an ordered classification of data, such as skill.Level.
type Level interface {
	~int
	fmt.Stringer
}

// Grant is what an owner approved a skill to use.
type Grant[L Level] struct {
	Tools   []string `json:"requires_tools"`
	Domains []string `json:"network_domains"`
	Ceiling L        `json:"classification_ceiling"`
	// Read and Write are the folders that a run may reach, and Secrets the names of
	// the variables that it is given.
	Read    []string `json:"read,omitempty"`
	Write   []string `json:"write,omitempty"`
	Secrets []string `json:"secrets,omitempty"`
	// Unconfined lifts the limits on tools and hosts. It opens no folder and no
	// secret.
	Unconfined bool `json:"unconfined"`
}

// Use is what a skill is about to use. The zero Use is always allowed.
type Use[L Level] struct {
	Tools, Hosts []string
	Level        L
}

// Objections says, one clause each, which parts of a use the grant does not
// cover. The use is allowed if there are none.
func (g Grant[L]) Objections(use Use[L]) (objections []string) {
	for _, tool := range use.Tools {
		if !g.Unconfined && !CoversTool(g.Tools, tool) {
			objections = append(objections, fmt.Sprintf("the tool %.80q is not in requires_tools (%s)", tool, listed(g.Tools)))
		}
	}
	for _, host := range use.Hosts {
		if !g.Unconfined && !CoversHost(g.Domains, host) {
			objections = append(objections, fmt.Sprintf("the host %.260q is not in network_domains (%s)", cmp.Or(canonicalHost(host), host), listed(g.Domains)))
		}
	}
	if use.Level > g.Ceiling {
		objections = append(objections, fmt.Sprintf("%s data is above the ceiling %s", use.Level, g.Ceiling))
	}
	return objections
}

func listed(declared []string) string {
	return fmt.Sprintf("%.200s", cmp.Or(strings.Join(declared, ", "), "none"))
}
