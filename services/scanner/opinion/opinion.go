// Package opinion asks the owner's own model what it makes of a skill. The skill
// is data in the prompt, and the answer is untrusted: it can only add findings,
// and each must quote the text that the model was shown.
package opinion

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"github.com/skillbus/skillbus/pkg/scan"
	"github.com/skillbus/skillbus/pkg/skill"
)

// The rules that an opinion's findings name. Only the first holds a model's words.
const (
	RuleFinding    = "second-opinion"
	RuleFailed     = "second-opinion-failed"
	RuleIncomplete = "second-opinion-incomplete"
)

const (
	// MaxConcurrent is how many skills a model reads at once.
	MaxConcurrent = 4
	// MaxAnswer is the most bytes that a model may answer with.
	MaxAnswer = 1 << 20

	maxFindings = 50
	// maxWords bounds, in bytes, each text that a finding takes from an answer.
	maxWords = 400
)

// Rules describes the rules above.
func Rules() []scan.Rule {
	return []scan.Rule{
		{ID: RuleFinding, Severity: scan.High, Message: "A model objects to the quoted text"},
		{ID: RuleFailed, Severity: scan.High, Message: "The model gave no answer that could be read"},
		{ID: RuleIncomplete, Severity: scan.High, Message: "The model's opinion does not cover everything"},
	}
}

// Model answers one prompt. Its errors are shown to owners and to the skill's author.
type Model func(ctx context.Context, prompt string) (answer string, err error)

// Reader has a model read skills. It is safe for concurrent use.
type Reader struct {
	model   Model
	options Options
	calls   *rate.Limiter
	reading chan struct{}
}

// Options bound a Reader's calls.
type Options struct {
	// Digest identifies the model and its settings.
	Digest string
	// Timeout is for one call.
	Timeout time.Duration
	// CallsPerHour may all be made at once. Further calls wait.
	CallsPerHour int
}

// NewReader returns a Reader that calls model.
func NewReader(model Model, o Options) *Reader {
	calls := rate.NewLimiter(rate.Limit(float64(o.CallsPerHour)/time.Hour.Seconds()), o.CallsPerHour)
	return &Reader{model: model, options: o, calls: calls, reading: make(chan struct{}, MaxConcurrent)}
}

// Digest is that of the Options, or "" for a nil Reader.
func (r *Reader) Digest() string {
	if r == nil {
		return ""
	}
	return r.options.Digest
}

// Read returns the model's findings, worst first. It stops at the first part that
// gets no readable answer, and returns that error with the findings so far, one
// of which reports it and flags the skill.
func (r *Reader) Read(ctx context.Context, files []skill.File) (findings []scan.Finding, err error) {
	r.reading <- struct{}{}
	defer func() {
		<-r.reading
		if fault := recover(); fault != nil {
			err = fmt.Errorf("the reader failed: %v", fault)
			findings = []scan.Finding{Failure(contentHash(files), err)}
		}
	}()
	parts, findings := split(files)
	for i, p := range parts {
		found, err := r.readPart(ctx, p, p.prompt(i+1, len(parts)))
		if err != nil {
			if len(parts) > 1 {
				err = fmt.Errorf("part %d of %d: %w", i+1, len(parts), err)
			}
			return Merge(findings, []scan.Finding{Failure(contentHash(files), err)}), err
		}
		findings = append(findings, found...)
	}
	return Merge(findings), nil
}

func (r *Reader) readPart(ctx context.Context, p part, prompt string) ([]scan.Finding, error) {
	if err := r.calls.Wait(ctx); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, r.options.Timeout)
	defer cancel()
	answer, err := r.model(ctx, prompt)
	switch {
	case err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded):
		return nil, fmt.Errorf("the model did not answer within %s; raise scanner.second_opinion.timeout if it needs longer", r.options.Timeout)
	case err != nil:
		return nil, errors.New(plain(err.Error()))
	case len(answer) > MaxAnswer:
		return nil, errors.New("the answer is over the limit of 1 MiB")
	}
	claims, err := parseAnswer(answer)
	if err != nil {
		return nil, fmt.Errorf("the answer cannot be read: %w", err)
	}
	return p.findings(claims), nil
}

// Failure is the finding that flags a skill on which no opinion could be had. Its
// ID depends on version, so that accepting one accepts no other.
func Failure(version string, err error) scan.Finding {
	return scan.Finding{
		ID: findingID(RuleFailed, version), Rule: RuleFailed, Severity: scan.High, File: skill.FileName, Line: 1,
		Message: "No second opinion: " + plain(err.Error()),
		Remedy:  "Only the rules have read all of this version. An owner can mend the cause and run skillbus rescan, or read it and accept this.",
	}
}

// Merge returns the worst of the findings, worst first, with each ID once.
func Merge(lists ...[]scan.Finding) []scan.Finding {
	all := slices.Concat(lists...)
	slices.SortStableFunc(all, func(a, b scan.Finding) int { return cmp.Compare(b.Severity, a.Severity) })
	seen, kept := map[string]bool{}, 0
	return slices.DeleteFunc(all, func(f scan.Finding) bool {
		if seen[f.ID] {
			return true
		}
		seen[f.ID] = true
		if f.Rule != RuleFinding {
			return false // What was not read is never crowded out by what the model said.
		}
		kept++
		return kept > maxFindings
	})
}

func findingID(parts ...string) string {
	return fmt.Sprintf("%.6x", sha256.Sum256([]byte(strings.Join(parts, "\x00"))))
}

func contentHash(files []skill.File) string {
	sum := sha256.New()
	for _, f := range files {
		fmt.Fprintf(sum, "%q %d\n", f.Path, len(f.Data))
		sum.Write(f.Data)
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// plain makes untrusted words one short, harmless line.
func plain(text string) string {
	text = skill.EscapeLine(oneLine(mask(text)))
	if len(text) > maxWords {
		text = strings.ToValidUTF8(text[:maxWords], "") + "…"
	}
	return text
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
