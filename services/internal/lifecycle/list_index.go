package lifecycle

import (
	"github.com/google/btree"

	"github.com/skillbus/skillbus/pkg/api"
)

// skillIndex keeps skills sorted by name for each audience and status, so that
// a page costs the same however many other skills there are.
type skillIndex map[indexKey]*btree.BTreeG[*Skill]

// indexKey selects the skills of one status that one audience sees.
type indexKey struct {
	audience string
	status   api.Status
}

// The audiences that are not one agent. Neither is a valid token name.
const (
	allOwners = ""
	allAgents = "*"
)

// publishedKey selects the catalogue, whatever the status.
var publishedKey = indexKey{allAgents, ""}

// addedKey selects what an agent has added, whatever the status.
func addedKey(agent string) indexKey { return indexKey{agent, ""} }

var statuses = []api.Status{api.PendingApproval, api.Approved, api.Rejected}

// indexKey is where sk's agents find it. It is also indexed for owners, under
// the same status.
func (sk *Skill) indexKey() indexKey {
	if sk.Newest == nil {
		return indexKey{}
	}
	status := sk.status(sk.current(anyOwner))
	if sk.Shared {
		return indexKey{allAgents, status}
	}
	return indexKey{sk.Agent, status}
}

func (x skillIndex) move(sk *Skill, from indexKey) {
	to := sk.indexKey()
	if to == from {
		return
	}
	if from.status != "" {
		x.remove(from, sk)
		x.remove(indexKey{allOwners, from.status}, sk)
	}
	x.insert(to, sk)
	x.insert(indexKey{allOwners, to.status}, sk)
}

func (x skillIndex) insert(at indexKey, sk *Skill) {
	if x[at] == nil {
		x[at] = btree.NewG(32, func(a, b *Skill) bool { return a.Name < b.Name })
	}
	x[at].ReplaceOrInsert(sk)
}

func (x skillIndex) remove(at indexKey, sk *Skill) {
	if tree := x[at]; tree != nil {
		tree.Delete(sk)
	}
}

// at returns the tree of one key, if it has one.
func (x skillIndex) at(key indexKey) []*btree.BTreeG[*Skill] {
	if tree := x[key]; tree != nil {
		return []*btree.BTreeG[*Skill]{tree}
	}
	return nil
}

// of returns the trees that hold every skill that by may see with the given
// status, or with any if it is empty. A skill can be in two of them.
func (x skillIndex) of(by Principal, status api.Status) []*btree.BTreeG[*Skill] {
	audiences := []string{allOwners}
	if by.Role == api.Agent {
		audiences = []string{by.Name, allAgents}
	}
	if !by.seesAll() {
		// A version that by may not see can decide how a skill is indexed, so the
		// status that by sees can be in any tree.
		status = ""
	}
	trees := x.at(addedKey(by.Name))
	for _, audience := range audiences {
		for _, s := range statuses {
			if tree := x[indexKey{audience, s}]; tree != nil && (status == "" || status == s) {
				trees = append(trees, tree)
			}
		}
	}
	return trees
}
