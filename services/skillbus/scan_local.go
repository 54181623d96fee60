package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/skillbus/skillbus/pkg/scan"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/config"
	"github.com/skillbus/skillbus/services/scanner/opinion"
	"github.com/skillbus/skillbus/services/skillbus/datadir"
	"github.com/skillbus/skillbus/services/skillbus/model"
)

// localScanner is the rules, and the model if the configuration names one.
type localScanner struct {
	*scan.Scanner
	model *opinion.Reader
}

// configuredScanner reads a configuration only when it is named: one found by
// searching could have come with the skill.
func configuredScanner(file string) (s localScanner, err error) {
	var c config.Config
	if file != "" {
		if c, err = config.Load(file); err != nil {
			return s, err
		}
	}
	if s.Scanner, err = scan.New(c.Scanner.Config); err != nil {
		return s, fmt.Errorf("%s: %w", file, err)
	}
	s.model = model.NewReader(c.Scanner.SecondOpinion, datadir.Default())
	return s, nil
}

// Rules adds those of the second opinion.
func (s localScanner) Rules() []scan.Rule {
	if s.model == nil {
		return s.Scanner.Rules()
	}
	return slices.Concat(s.Scanner.Rules(), opinion.Rules())
}

// folder scans the files in dir. The model is shown those that skip does not name.
func (s localScanner) folder(ctx context.Context, dir string, skip func(file string) bool) scan.Report {
	report := s.Dir(dir)
	if s.model == nil {
		return report
	}
	var files []skill.File
	size := 0
	_, err := skill.Walk(dir, func(f skill.File, err error) error {
		// The rules have flagged each file that cannot be read.
		if err == nil && (skip == nil || !skip(f.Path)) {
			files, size = append(files, f), size+len(f.Data)
		}
		if size > skill.MaxSize {
			return errors.New("the skill is over the limit of 50 MiB")
		}
		return nil
	})
	if err != nil {
		return withFindings(report, opinion.Failure(dir, err))
	}
	findings, _ := s.model.Read(ctx, files) // One of them reports the failure.
	return withFindings(report, findings...)
}

// archived flags a skill in an archive, which the model cannot be shown.
func (s localScanner) archived(file string, report scan.Report) scan.Report {
	if s.model == nil {
		return report
	}
	failure := opinion.Failure(file, errors.New("the model reads no archive"))
	failure.Remedy = "Unpack it, and scan the folder."
	return withFindings(report, failure)
}

func withFindings(report scan.Report, more ...scan.Finding) scan.Report {
	report.Findings = append(report.Findings, more...)
	slices.SortStableFunc(report.Findings, func(a, b scan.Finding) int { return cmp.Compare(b.Severity, a.Severity) })
	return report
}
