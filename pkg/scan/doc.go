// Package scan reads a skill's files and reports what an owner should see
// before approving it. It runs nothing and touches no network, it stays within
// its [Limits], and nothing inside a skill can turn a rule off.
//
// Two cheap passes read each text. One cuts it into sentences and maps their
// words to concepts, and the other finds the keywords of code. Patterns are
// tried only where a pass finds a candidate.
//
// The files facts*.go gather what a skill does, whatever its intent. Each rule
// is one rule_*.go, with its sentence patterns, its signs in code, its check of
// facts that meet, and its examples. They build on:
//
//	internal/lexicon   sentences, and the vocabularies of nine languages
//	internal/prose     patterns of concepts, and whether a sentence is an order
//	internal/disguise  invisible characters, look-alikes, markup and encodings
//	internal/keyword   the keywords of code
//	internal/address   hosts and e-mail addresses, and whose they are
//	internal/meter     the time and memory that a scan has left
//	internal/unpack    kinds of file, and archives
//
// To mend a rule, run skillbus scan --explain on the skill that it judges wrongly.
// Add the text as a line of testdata/rules/RULE.txt or of harmless.txt, and change
// rule_RULE.go. The tests fail if a case is not found by its rule, or if a pattern
// has no case. Words are in internal/lexicon/words, and known tunnels, vendors and
// registries in internal/address/known.go.
//
// The benchmarks scan the folder of skills that SKILLBUS_CORPUS names.
package scan
