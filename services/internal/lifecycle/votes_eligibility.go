package lifecycle

import (
	"slices"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
)

// Approvers is how many people it takes to approve v, or to widen its grant.
func (s *State) Approvers(v *Version) int {
	if s.settings.approvers == events.TwoApprovers || s.settings.approvers == events.TwoIfFlagged && len(v.Warnings) > 0 {
		return 2
	}
	return 1
}

func (s *State) mayNeedTwo() bool {
	return s.settings.approvers == events.TwoApprovers || s.settings.approvers == events.TwoIfFlagged
}

// inheritAuthors adds to v's authors those of a version that it was made from,
// unless that one has been approved.
func (v *Version) inheritAuthors(from *Version) {
	if from == nil || from.approvedScan != "" {
		return
	}
	for _, a := range from.authors() {
		v.addCoauthor(a)
	}
}

func (v *Version) addCoauthor(a *account) {
	if a != nil && a != v.author && !slices.Contains(v.coauthors, a) {
		v.coauthors = append(v.coauthors, a)
	}
}

func (v *Version) authors() []*account { return append([]*account{v.author}, v.coauthors...) }

// checkApprovalCounts refuses a person whose approval of v, or of a wider grant for it,
// would not count. That of an owner who decides alone always does.
func (s *State) checkApprovalCounts(a *account, sk *Skill, v *Version) error {
	needsTwo := s.Approvers(v) == 2
	if a.role == api.Owner && !needsTwo {
		return nil
	}
	refuse := func(why string) error {
		return api.Refuse(api.Forbidden, "your approval of %s %s does not count, since %s; ask another reviewer or owner",
			sk.Name, api.ShortDigest(v.Digest), why)
	}
	for _, author := range v.authors() {
		switch {
		case author.name == a.name:
			return refuse("you wrote it")
		case author.agentOf != nil && author.agentOf.name == a.name:
			return refuse("your agent " + author.name + " wrote it")
		case needsTwo && samePerson(author, a):
			return refuse(author.name + " wrote it, and both tokens go back to " + a.countsAs().name)
		}
	}
	if needsTwo && !a.countsAs().isActive() {
		return refuse("your token goes back to " + a.countsAs().name + ", who is no longer let in")
	}
	return nil
}

// checkApprover refuses a person who may not approve v, or whose approval would not count.
func (s *State) checkApprover(by Principal, sk *Skill, v *Version) error {
	if err := s.Authorize(by, Approve, Target{Skill: sk.Name, Digest: v.Digest}); err != nil {
		return err
	}
	return s.checkApprovalCounts(s.accounts.byName[by.Name], sk, v)
}

// isEligible reports whether a could now cast a vote that counts.
func (s *State) isEligible(a *account, sk *Skill, v *Version, grant []events.Permission) bool {
	if !a.role.Decides() || !a.isActive() {
		return false
	}
	by, on := s.principalOf(a), Target{Skill: sk.Name, Digest: v.Digest}
	mayEntrust := !opensAgentData(grant) || s.permits(by, Entrust, on) == nil
	return mayEntrust && s.permits(by, Approve, on) == nil && s.checkApprovalCounts(a, sk, v) == nil
}

// TooFewApprovers reports whether giving v this grant takes two people, and fewer
// are eligible.
func (s *State) TooFewApprovers(sk *Skill, v *Version, grant []events.Permission) bool {
	return s.Approvers(v) == 2 && !s.hasTwoEligible(func(a *account) bool { return s.isEligible(a, sk, v, grant) })
}

// hasTwoEligible reports whether two different people are eligible.
func (s *State) hasTwoEligible(isEligible func(*account) bool) bool {
	var first *account
	for _, a := range s.accounts.byName {
		if !isEligible(a) {
			continue
		}
		if first != nil && !samePerson(first, a) {
			return true
		}
		first = a
	}
	return false
}
