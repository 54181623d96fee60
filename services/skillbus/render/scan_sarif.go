package render

import (
	"encoding/json"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/skillbus/skillbus/pkg/scan"
)

// The parts of SARIF 2.1.0 that a scan fills in.
type (
	sarifText struct {
		Text string `json:"text"`
	}
	sarifRule struct {
		ID          string     `json:"id"`
		Description sarifText  `json:"shortDescription"`
		Help        *sarifText `json:"help,omitempty"`
		Default     struct {
			Level string `json:"level"`
		} `json:"defaultConfiguration"`
	}
	sarifResult struct {
		RuleID       string             `json:"ruleId"`
		Level        string             `json:"level"`
		Message      sarifText          `json:"message"`
		Locations    [1]sarifLocation   `json:"locations"`
		Fingerprints sarifFingerprints  `json:"partialFingerprints"`
		Properties   sarifFindingDetail `json:"properties"`
	}
	sarifLocation struct {
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region struct {
				StartLine int `json:"startLine"`
			} `json:"region"`
		} `json:"physicalLocation"`
	}
	sarifFingerprints struct {
		ID string `json:"skillbus/v1"`
	}
	sarifFindingDetail struct {
		Skill    string        `json:"skill"`
		Severity scan.Severity `json:"severity"`
		Excerpt  string        `json:"excerpt,omitempty"`
		Evidence string        `json:"evidence,omitempty"`
	}
)

type sarifWriter struct{ results *jsonList[sarifResult] }

// NewScanSARIF returns a writer of one SARIF log that describes rules.
func NewScanSARIF(rules []scan.Rule) (ScanWriter, error) {
	described := make([]sarifRule, len(rules))
	for i, r := range rules {
		described[i] = sarifRule{ID: r.ID, Description: sarifText{r.Message}}
		described[i].Default.Level = sarifLevel(r.Severity)
		if r.Remedy != "" {
			described[i].Help = &sarifText{r.Remedy}
		}
	}
	list, err := json.Marshal(described)
	start := `{"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [{` + "\n" +
		`"tool": {"driver": {"name": "skillbus", "rules": ` + string(list) + "}},\n" + `"results": [`
	return sarifWriter{newJSONList[sarifResult](start, "]}]}")}, err
}

func (w sarifWriter) Write(s ScannedSkill) error {
	for _, f := range s.Findings {
		// A viewer reads "[text](address)" in a message as a link.
		message := strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`).Replace(f.Message)
		r := sarifResult{
			RuleID: f.Rule, Level: sarifLevel(f.Severity), Message: sarifText{message},
			Fingerprints: sarifFingerprints{f.ID}, Properties: sarifFindingDetail{s.Name, f.Severity, f.Excerpt, f.Evidence},
		}
		at := &r.Locations[0].Physical
		at.Artifact.URI, at.Region.StartLine = sarifURI(filepath.Join(s.Path, f.File)), f.Line
		if err := w.results.Write(r); err != nil {
			return err
		}
	}
	return nil
}

func (w sarifWriter) Close() error { return w.results.Close() }

func sarifLevel(s scan.Severity) string {
	switch {
	case s.Flags():
		return "error"
	case s == scan.Medium:
		return "warning"
	}
	return "note"
}

// sarifURI is relative for a file under the working folder, which is how code
// hosts match a result to a file.
func sarifURI(file string) string {
	if here, err := os.Getwd(); err == nil && filepath.IsAbs(file) {
		if relative, err := filepath.Rel(here, file); err == nil && filepath.IsLocal(relative) {
			file = relative
		}
	}
	u := url.URL{Path: filepath.ToSlash(file)}
	if filepath.IsAbs(file) {
		u.Scheme, u.Path = "file", "/"+strings.TrimPrefix(u.Path, "/")
	}
	return u.String()
}
