// Package scan reads a skill's files and reports what an owner should see
// before approving it. It runs nothing and touches no network, it stays within
// its [Limits], and nothing inside a skill can turn a rule off.
//
// One pass cuts each text into sentences and maps their words to concepts.
// Everything costly happens only where that pass finds a candidate:
//
//	internal/lexicon   the pass, and the vocabularies of nine languages
//	internal/prose     patterns of concepts, and whether a sentence is an order
//	internal/disguise  invisible characters, look-alikes, markup and encodings
//	internal/flow      data flow in shell, Python and JavaScript
//	internal/meter     the time and memory that a scan has left
//	internal/unpack    kinds of file, and archives
//
// The rules are the data in rules_*.go, each beside its examples.
package scan
