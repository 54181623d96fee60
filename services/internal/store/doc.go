// Package store is all that the server keeps in JetStream: the Log of events, the
// Archives that events name, and their backup, verification and upkeep. Each
// process folds the log into a lifecycle.State, and only this package appends.
// Machines' Reports and people's SignIns have streams of their own, and no backup.
//
// Nothing relies on message deduplication, which NATS forgets after two minutes.
// A process catches up with the stream before it checks a token or answers a read,
// and on a cluster it trusts only a leader that has just heard from a majority.
//
// An archive has a random ID and is stored before the event that names it.
// JetStream's object store is not used: it costs a second synced write for each
// archive, and a consumer for each read.
//
// An erasure appends a tombstone with a stub of each event that holds the text, and
// then deletes those events securely. Every reader takes the stub in the event's
// place. A process that meets a new tombstone folds the log again, so no fold has
// to undo anything.
package store
