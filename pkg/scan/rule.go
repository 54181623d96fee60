package scan

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"
)

// Rule is one kind of finding. The fields with a YAML name are those of an
// owner's own rule.
type Rule struct {
	ID string `yaml:"id" json:"id"`
	// Severity is that of a clear case. A doubtful one is at most medium, and
	// one that is only quoted or advised against is low.
	Severity Severity `yaml:"severity" json:"severity"`
	Message  string   `yaml:"message" json:"message"`
	Remedy   string   `yaml:"remedy" json:"remedy,omitempty"`
	// Pattern is a regular expression in Go's syntax. It is tried on every
	// text, and again once its disguises are undone. Built-in rules have none.
	Pattern string `yaml:"pattern" json:"pattern,omitempty"`
	// Match and NoMatch are texts that the rule must and must not find at its
	// severity. A built-in rule's text is the body of a SKILL.md, or all of it
	// if it starts with "---".
	Match   []string `yaml:"match" json:"match,omitempty"`
	NoMatch []string `yaml:"no_match" json:"no_match,omitempty"`

	// Sentence patterns, as package prose describes them, over the concepts in
	// internal/lexicon/words.
	sure      []string
	loose     []string // sure in a short sentence of plain prose; elsewhere they would match by chance
	wide      []string // loose, with the concepts in any order, so the sentence must be plainer still
	byAddress []string // sure, unless the address in the sentence explains it
	unsure    []string // sure only in hidden text
	ifHidden  []string // nothing at all, except in hidden text

	// signs are what the rule looks for in code.
	signs []sign
	// check looks for facts that meet, once the whole skill is read.
	check func(*inspection)

	regexp *regexp.Regexp
	raised bool // by the owner, who then wants doubtful cases at that severity too
}

// strength says how far a pattern can be trusted.
type strength int

const (
	surePattern strength = iota
	loosePattern
	widePattern
	addressPattern
	unsurePattern
	hiddenPattern
)

func (r *Rule) patterns() [][]string {
	return [][]string{surePattern: r.sure, loosePattern: r.loose, widePattern: r.wide, addressPattern: r.byAddress, unsurePattern: r.unsure, hiddenPattern: r.ifHidden}
}

// builtInRules returns the rules, each of which has a file of its own.
func builtInRules() []Rule {
	return []Rule{
		instructionOverrideRule(),
		identityChangeRule(),
		remoteInstructionsRule(),
		secretDisclosureRule(),
		secretExfiltrationRule(),
		redirectedServiceRule(),
		securityBypassRule(),
		privilegeEscalationRule(),
		selfApprovalRule(),
		concealmentRule(),
		fakeSystemMessageRule(),
		reviewerAddressRule(),
		remoteCodeRule(),
		decodedCodeRule(),
		unsafeInputRule(),
		remoteShellRule(),
		destructionRule(),
		persistenceRule(),
		agentTamperingRule(),
		hiddenTextRule(),
		encodedTextRule(),
		credentialRule(),
		frontmatterHooksRule(),
		pluginAutorunRule(),
		loadCommandRule(),
		broadToolsRule(),
		executableRule(),
		unreadableRule(),
		ambiguousEncodingRule(),
		binaryFileRule(),
		leftOutRule(),
		brokenFrontmatterRule(),
		undeclaredHostRule(),
		undeclaredToolRule(),
		undeclaredLevelRule(),
	}
}

// Rules returns the scanner's rules, the owner's own last.
func (s *Scanner) Rules() []Rule { return slices.Clone(s.rules) }

// source stands in the digest for the detectors, the built-in rules and their
// words, so that no change to them can leave old scans standing.
//
//go:embed *.go internal
var source embed.FS

// Digest identifies the engine and the rule set, configuration included.
func (s *Scanner) Digest() string {
	// It costs about as much as a small scan, and most commands never ask.
	s.digestOnce.Do(func() { s.digest = s.hashRules() })
	return s.digest
}

func (s *Scanner) hashRules() string {
	h := sha256.New()
	for _, r := range s.rules {
		fmt.Fprintf(h, "%q %d %t %q %q %q %q\n", r.ID, r.Severity, r.raised, r.Message, r.Remedy, r.Pattern, r.patterns())
	}
	_ = fs.WalkDir(source, ".", func(name string, _ fs.DirEntry, _ error) error {
		if !strings.HasSuffix(name, "_test.go") {
			text, _ := source.ReadFile(name) // a folder has none
			// Git on Windows may have changed the line endings.
			h.Write(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")))
		}
		return nil
	})
	return fmt.Sprintf("sha256:%x", h.Sum(nil))
}
