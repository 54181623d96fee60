// Package lifecycle holds the rules of the gate, with no I/O. A State is the
// fold of the log. A rule is a method that reads the State and returns the one
// event to append, nil if there is nothing to do, or an *api.Refusal.
//
// Start at state.go and fold.go, and then follow a draft through submit.go, scan.go,
// decide.go and deliver.go. Each rule's file also folds the events that it returns.
// authorize.go says who may do what, and visibility.go who may see what.
//
// Machines' reports are no events. The rules in the fleet files take them as an
// argument, and set them beside the State.
package lifecycle
