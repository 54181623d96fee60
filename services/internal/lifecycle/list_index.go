package lifecycle

import (
	"iter"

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

// skillLists has no skill twice. Each list is in order of name.
type skillLists []iter.Seq[*Skill]

func (lists skillLists) all(yield func(*Skill) bool) {
	for _, list := range lists {
		for sk := range list {
			if !yield(sk) {
				return
			}
		}
	}
}

// at returns the skills under one key, from a name on.
func (x skillIndex) at(key indexKey, from string) skillLists {
	tree := x[key]
	if tree == nil {
		return nil
	}
	if from == "" {
		return skillLists{func(yield func(*Skill) bool) { tree.Ascend(yield) }}
	}
	return skillLists{func(yield func(*Skill) bool) { tree.AscendGreaterOrEqual(&Skill{Name: from}, yield) }}
}

// ofAudience is at for every status.
func (x skillIndex) ofAudience(audience, from string) (lists skillLists) {
	for _, status := range statuses {
		lists = append(lists, x.at(indexKey{audience, status}, from)...)
	}
	return lists
}

// unsharedOf returns the skills that an agent holds or has added, less the shared ones.
func (x skillIndex) unsharedOf(agent, from string) skillLists {
	lists := x.ofAudience(agent, from)
	for _, added := range x.at(addedKey(agent), from) {
		lists = append(lists, func(yield func(*Skill) bool) {
			added(func(sk *Skill) bool { return sk.Shared || sk.Agent == agent || yield(sk) })
		})
	}
	return lists
}

// candidates includes every skill that by may see with a status, or with any if that
// is empty. A version that by may not see can decide how a skill is indexed, so the
// status narrows it only for those who see all.
func (x skillIndex) candidates(by Principal, status api.Status, from string) skillLists {
	switch {
	case by.Role == api.Agent:
		return append(x.ofAudience(allAgents, from), x.unsharedOf(by.Name, from)...)
	case status != "" && by.seesAll():
		return x.at(indexKey{allOwners, status}, from)
	}
	return x.ofAudience(allOwners, from)
}

// allCandidates yields the candidates of any status and name.
func (x skillIndex) allCandidates(by Principal) iter.Seq[*Skill] { return x.candidates(by, "", "").all }
