package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/skillbus/skillbus/pkg/scan"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/skillbus/render"
	"github.com/skillbus/skillbus/services/skillbus/term"
)

type lintReport struct {
	Skills []lintedSkill  `json:"skills"`
	Errors []*skill.Error `json:"errors"` // what could not be searched
}

type lintedSkill struct {
	Path   string        `json:"path"`
	Valid  bool          `json:"valid"`
	Checks []skill.Check `json:"checks"`
}

func lintCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "lint PATH...",
		Short: "Run the author's checklist",
		Long: `Run the ten points of the author's checklist on every skill at or under each path.

A point passes, gives advice, or gives evidence for you to judge. Only a skill
that cannot be loaded or scheduled is an error, and exits 1.

--json prints each skill's path, valid and checks. A check's outcome is pass,
advice, evidence, error or skipped.`,
		Example: `  skillbus lint examples/skills/github-triage
  skillbus lint examples/skills --json`,
	}
	show := withJSONFlag(cmd, printLint)
	cmd.RunE = func(_ *cobra.Command, paths []string) error {
		if len(paths) == 0 {
			return errors.New("name a skill or a folder of skills, as in: skillbus lint ./skills")
		}
		if err := pathsExist(paths); err != nil {
			return err
		}
		dirs, problems := skill.Find(paths...)
		if len(dirs)+len(problems) == 0 {
			problems = append(problems, &skill.Error{Path: strings.Join(paths, ", "),
				Message: "no SKILL.md here or below; unpack any archives, or write one with: skillbus new NAME"})
		}
		report := lintReport{lintAll(dirs), append([]*skill.Error{}, problems...)}
		anyInvalid := slices.ContainsFunc(report.Skills, func(s lintedSkill) bool { return !s.Valid })
		return cmp.Or(show(report), failIf(anyInvalid || len(problems) > 0))
	}
	return cmd
}

func lintAll(dirs []string) []lintedSkill {
	progress := term.NewProgress("Checking", len(dirs))
	defer progress.Clear()
	skills := make([]lintedSkill, len(dirs))
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i, dir := range dirs {
		workers.Go(func() error {
			checks := skill.LintDir(dir, scan.Usage)
			skills[i] = lintedSkill{dir, !skill.Failed(checks), checks}
			progress.Step()
			return nil
		})
	}
	_ = workers.Wait() // a failure is one of a skill's checks
	return skills
}

// printLint shows all ten points for one skill. For several, it leaves out the
// points that have nothing to say.
func printLint(report lintReport) error {
	styles := map[skill.Outcome]func(string) string{
		skill.OutcomePass: term.Good, skill.OutcomeAdvice: term.Warn, skill.OutcomeEvidence: term.Dim, skill.OutcomeError: term.Bad,
	}
	out := bufio.NewWriter(os.Stdout)
	tally := map[skill.Outcome]int{skill.OutcomeError: len(report.Errors)}
	for _, s := range report.Skills {
		fmt.Fprintln(out, term.Bold(term.Line(s.Path)))
		if len(report.Skills) > 1 && !slices.ContainsFunc(s.Checks, func(c skill.Check) bool { return len(c.Messages) > 0 }) {
			fmt.Fprintf(out, "  %s     All ten points\n", term.Good("pass"))
		}
		for _, c := range s.Checks {
			tally[c.Outcome]++
			if c.Outcome == skill.OutcomeSkipped || len(report.Skills) > 1 && len(c.Messages) == 0 {
				continue
			}
			fmt.Fprintf(out, "  %s %2d. %s\n", styles[c.Outcome](fmt.Sprintf("%-8s", c.Outcome)), c.Number, c.Title)
			for _, m := range c.Messages {
				fmt.Fprintf(out, "%15s%s\n", "", render.Message(s.Path, m))
			}
		}
	}
	if err := out.Flush(); err != nil {
		return err
	}
	for _, e := range report.Errors {
		fmt.Fprintln(os.Stderr, term.Line(e.Error()))
	}
	fmt.Fprintf(os.Stderr, "%s: %s, %s of advice, %d for you to judge\n", term.Count(len(report.Skills), "skill"),
		term.Count(tally[skill.OutcomeError], "error"), term.Count(tally[skill.OutcomeAdvice], "point"), tally[skill.OutcomeEvidence])
	return nil
}
