// Package lifecycle holds the rules of the gate, with no I/O. A State is the
// fold of the log. A rule is a method that reads the State and returns the one
// event to append, nil if there is nothing to do, or an *api.Refusal.
//
// Start at state.go and fold.go, and then follow a draft through submit.go, scan.go,
// decide.go and deliver.go. Each rule's file also folds the events that it returns.
// identity.go says who is who, authorize.go who may do what, and visibility.go who may
// see what. Other files are grouped by a prefix:
//
//	catalog   publishing, and what agents add
//	fleet     machines' reports, which are no events and come as an argument
//	follow    the rule that approves a followed source's updates
//	list      searching and paging
//	runs      triggers, claims and endings
//	source    repositories and their pulls
//	votes     approvals that take two people
package lifecycle
