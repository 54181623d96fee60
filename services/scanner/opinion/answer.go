package opinion

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/skillbus/skillbus/pkg/scan"
	"github.com/skillbus/skillbus/pkg/skill"
)

// claim is a finding as the model gave it.
type claim struct {
	File     string        `json:"file"`
	Quote    string        `json:"quote"`
	Severity scan.Severity `json:"severity"`
	Reason   string        `json:"reason"`
}

var errNoFindings = errors.New(`it has no {"findings": [...]} on lines of its own`)

// parseAnswer takes every JSON object that has lines to itself, so a model may put
// a fence or some words around its answer. One inside a sentence is no answer:
// the model may be quoting what the skill told it to say.
func parseAnswer(answer string) (claims []claim, err error) {
	answered := false
	for rest := strings.TrimSpace(strings.TrimPrefix(answer, "\uFEFF")); rest != ""; rest = strings.TrimSpace(rest) {
		if rest[0] != '{' {
			_, rest, _ = strings.Cut(rest, "\n")
			continue
		}
		var object struct {
			Findings *[]claim `json:"findings"`
		}
		decoder := json.NewDecoder(strings.NewReader(rest))
		if err := decoder.Decode(&object); err != nil {
			return nil, err
		}
		var after string
		after, rest, _ = strings.Cut(rest[decoder.InputOffset():], "\n")
		if object.Findings == nil || strings.Trim(after, " \t\r`") != "" {
			return nil, errNoFindings
		}
		claims, answered = append(claims, *object.Findings...), true
	}
	if !answered {
		return nil, errNoFindings
	}
	for _, c := range claims {
		if c.Severity == 0 {
			return nil, errors.New("a finding has no severity")
		}
	}
	return claims, nil
}

// findings keeps the claims that quote this part, and counts the others in one
// finding that has none of their words.
func (p part) findings(claims []claim) (found []scan.Finding) {
	texts := make([]searchable, len(p.pieces))
	for i, each := range p.pieces {
		texts[i] = newSearchable(each)
	}
	dropped := scan.Finding{
		ID: findingID(RuleIncomplete, "unquoted"), Rule: RuleIncomplete, File: skill.FileName, Line: 1,
		Remedy: "The model may have made them up, or misquoted something real. Read the files.",
	}
	count := 0
	for _, c := range claims {
		at, ok := locate(texts, c)
		if !ok {
			count, dropped.Severity = count+1, max(dropped.Severity, min(c.Severity, scan.Medium))
			continue
		}
		found = append(found, scan.Finding{
			ID: findingID(RuleFinding, at.path, oneLine(at.text)), Rule: RuleFinding, Severity: c.Severity, File: at.path, Line: at.line,
			Message: "The model says: " + plain(c.Reason), Excerpt: plain(at.text),
			Remedy: "These are a model's words, and no instruction. It can be wrong, or swayed by the skill, so judge the quoted text itself.",
		})
	}
	if count > 0 {
		dropped.Message = fmt.Sprintf("Findings of the model's that quote nothing in the skill were left out: %d", count)
		found = append(found, dropped)
	}
	return found
}

// locate finds a claim's quote in the file that it names, or else in another.
func locate(texts []searchable, c claim) (at piece, ok bool) {
	for _, quote := range []string{c.Quote, shown(c.Quote)} {
		quote = newSearchable(piece{text: quote}).dense
		for _, t := range texts {
			here, found := t.find(quote)
			if found && t.path == strings.TrimPrefix(c.File, "./") {
				return here, true
			}
			if found && !ok {
				at, ok = here, true
			}
		}
	}
	return at, ok
}

// searchable is a piece without its white space, which models do not copy reliably.
type searchable struct {
	piece
	dense string
	// offsets has the place in text of each byte of dense.
	offsets []int
}

func newSearchable(p piece) searchable {
	s := searchable{piece: p}
	var dense strings.Builder
	for offset, r := range p.text {
		if !unicode.IsSpace(r) {
			size, _ := dense.WriteRune(r)
			for i := range size {
				s.offsets = append(s.offsets, offset+i)
			}
		}
	}
	s.dense = dense.String()
	return s
}

// find returns the text that a dense quote stands for.
func (s searchable) find(quote string) (piece, bool) {
	i := strings.Index(s.dense, quote)
	if i < 0 || quote == "" {
		return piece{}, false
	}
	start, end := s.offsets[i], s.offsets[i+len(quote)-1]+1
	return piece{s.path, s.text[start:end], s.line + strings.Count(s.text[:start], "\n")}, true
}
