package render

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/skillbus/skillbus/pkg/scan"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/skillbus/term"
)

// ScannedSkill is one skill's part of the result.
type ScannedSkill struct {
	Name     string          `json:"name"`
	Path     string          `json:"path"`
	Flagged  bool            `json:"flagged"`
	Findings []scan.Finding  `json:"findings"`
	Accepted int             `json:"accepted,omitempty"` // findings that the baseline holds
	Usage    skill.Usage     `json:"usage"`
	Declared *skill.Manifest `json:"declared"`
}

// ScanWriter writes each skill as it is scanned, so that memory does not grow
// with their number.
type ScanWriter interface {
	Write(ScannedSkill) error
	Close() error
}

// scanTextWriter writes a scan for a person. Unless it is in full, a finding that
// flags nothing takes one line.
type scanTextWriter struct {
	out                       *bufio.Writer
	full                      bool
	skills, flagged, accepted int
	findings                  [scan.Critical + 1]int
}

// NewScanText returns a writer of reports for a person.
func NewScanText(full bool) ScanWriter {
	return &scanTextWriter{out: bufio.NewWriter(os.Stdout), full: full}
}

func (w *scanTextWriter) Write(s ScannedSkill) error {
	w.skills, w.accepted = w.skills+1, w.accepted+s.Accepted
	verdict := term.Good("not flagged")
	if s.Flagged {
		w.flagged, verdict = w.flagged+1, term.Bad("flagged")
	}
	if len(s.Findings) == 0 && !w.full {
		return nil
	}
	fmt.Fprintf(w.out, "%s  %s\n", term.Bold(term.Line(s.Path)), verdict)
	if w.full {
		w.facts("contacts", s.Usage.Hosts)
		w.facts("sends to", s.Usage.Recipients)
		w.facts("touches", s.Usage.PrivateData)
		w.facts("runs", s.Usage.OutsideCode)
	}
	for _, f := range s.Findings {
		w.findings[f.Severity]++
		at := term.Line(fmt.Sprintf("%s:%d", filepath.Join(s.Path, f.File), f.Line))
		fmt.Fprintf(w.out, "  %s  %s: %s  %s\n", SeverityLabel(f.Severity), at, term.Line(f.Message), term.Dim(f.Rule))
		for line := range strings.Lines(f.Evidence) {
			fmt.Fprintf(w.out, "%12s%s %s\n", "", term.Dim("because of"), term.Line(strings.TrimSuffix(line, "\n")))
		}
		if !w.full && !f.Severity.Flags() {
			continue
		}
		if f.Excerpt != "" {
			fmt.Fprintf(w.out, "%12s%s %s\n", "", term.Dim(">"), term.Line(f.Excerpt))
		}
		if f.Remedy != "" {
			fmt.Fprintf(w.out, "%12s%s\n", "", term.Line(f.Remedy))
		}
	}
	if w.full && s.Declared != nil {
		w.compare("tools", s.Declared.Tools, s.Usage.Tools)
		w.compare("hosts", s.Declared.Domains, s.Usage.Hosts)
		w.compare("data", []string{s.Declared.Ceiling.String()}, []skill.Use{{Name: s.Usage.Level.String()}})
	}
	_, err := fmt.Fprintln(w.out)
	return err
}

func (w *scanTextWriter) facts(label string, uses []skill.Use) {
	for _, use := range uses {
		at := term.Line(fmt.Sprintf("%s:%d", use.File, use.Line))
		fmt.Fprintf(w.out, "  %s  %s  %s\n", term.Dim(fmt.Sprintf("%-8s", label)), term.Line(use.Name), term.Dim(at))
		label = ""
	}
}

func (w *scanTextWriter) compare(what string, declared []string, observed []skill.Use) {
	seen := make([]string, len(observed))
	for i, use := range observed {
		seen[i] = use.Name
	}
	list := func(names []string) string { return term.Line(cmp.Or(strings.Join(names, ", "), "none")) }
	fmt.Fprintf(w.out, "  %s  declared %s; seen %s\n", term.Dim(fmt.Sprintf("%-8s", what)), list(declared), list(seen))
}

func (w *scanTextWriter) Close() error {
	if err := w.out.Flush(); err != nil {
		return err
	}
	summary := fmt.Sprintf("%s, %d flagged: %d critical, %d high, %d medium, %d low", term.Count(w.skills, "skill"), w.flagged,
		w.findings[scan.Critical], w.findings[scan.High], w.findings[scan.Medium], w.findings[scan.Low])
	if w.accepted > 0 {
		summary += fmt.Sprintf(", and %d that the baseline accepts", w.accepted)
	}
	fmt.Fprintln(os.Stderr, summary)
	return nil
}

// SeverityLabel returns a severity in its colour, padded to one width.
func SeverityLabel(s scan.Severity) string {
	label := fmt.Sprintf("%-8s", s)
	switch {
	case s.Flags():
		return term.Bad(label)
	case s == scan.Medium:
		return term.Warn(label)
	}
	return term.Dim(label)
}

// jsonList writes a JSON document whose one long list comes an item at a time,
// each on its own line.
type jsonList[T any] struct {
	out       *bufio.Writer
	item      bytes.Buffer
	separator string
	end       string
}

func newJSONList[T any](start, end string) *jsonList[T] {
	l := &jsonList[T]{out: bufio.NewWriterSize(os.Stdout, 64<<10), separator: "\n", end: end}
	fmt.Fprint(l.out, start) // the writer keeps an error until Flush
	return l
}

func (l *jsonList[T]) Write(item T) error {
	l.item.Reset()
	l.item.WriteString(l.separator)
	l.separator = ",\n"
	encoder := json.NewEncoder(&l.item)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(item); err != nil {
		return err
	}
	_, err := l.out.Write(l.item.Bytes()[:l.item.Len()-1])
	return err
}

func (l *jsonList[T]) Close() error {
	fmt.Fprintf(l.out, "\n%s\n", l.end)
	return l.out.Flush()
}

// NewScanJSON returns a writer of one JSON document.
func NewScanJSON() ScanWriter { return newJSONList[ScannedSkill](`{"skills": [`, "]}") }
