package lifecycle

import (
	"github.com/google/btree"

	"github.com/skillbus/skillbus/pkg/api"
)

// shelves keep skills sorted by name in the groups that are asked for, so that
// a page costs the same however many other skills there are.
type shelves map[shelf]*btree.BTreeG[*Skill]

// shelf is the skills of one status that one audience sees.
type shelf struct {
	audience string
	status   api.Status
}

// The audiences that are not one agent. Neither is a valid token name.
const (
	allOwners = ""
	allAgents = "*"
)

var statuses = []api.Status{api.PendingApproval, api.Approved, api.Rejected}

// place is the shelf of sk's agents. It also stands on the owners' shelf of
// the same status.
func (sk *Skill) place() shelf {
	if sk.Newest == nil {
		return shelf{}
	}
	status := sk.status(sk.current(anyOwner))
	if sk.Shared {
		return shelf{allAgents, status}
	}
	return shelf{sk.Agent, status}
}

func (all shelves) move(sk *Skill, from shelf) {
	to := sk.place()
	if to == from {
		return
	}
	for _, old := range []shelf{from, {allOwners, from.status}} {
		if tree := all[old]; tree != nil {
			tree.Delete(sk)
		}
	}
	for _, at := range []shelf{to, {allOwners, to.status}} {
		if all[at] == nil {
			all[at] = btree.NewG(32, func(a, b *Skill) bool { return a.Name < b.Name })
		}
		all[at].ReplaceOrInsert(sk)
	}
}

// of returns the shelves that hold every skill that by may see with the given
// status, or with any if it is empty.
func (all shelves) of(by Principal, status api.Status) []*btree.BTreeG[*Skill] {
	audiences := []string{allOwners}
	if by.Role != api.Owner {
		// A version above the agent's ceiling may decide where a skill stands,
		// so the status that the agent sees can be on any shelf.
		audiences, status = []string{by.Name, allAgents}, ""
	}
	var trees []*btree.BTreeG[*Skill]
	for _, audience := range audiences {
		for _, s := range statuses {
			if tree := all[shelf{audience, s}]; tree != nil && (status == "" || status == s) {
				trees = append(trees, tree)
			}
		}
	}
	return trees
}
