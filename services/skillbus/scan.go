package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/skillbus/skillbus/pkg/scan"
	"github.com/skillbus/skillbus/services/skillbus/render"
)

type scanOptions struct {
	format, failOn, config, baseline string
	updateBaseline, verbose, explain bool
}

func scanCommand() *cobra.Command {
	var o scanOptions
	cmd := &cobra.Command{
		Use:   "scan PATH...",
		Short: "Look for harmful instructions and code",
		Long: `Scan every skill at or under each path, which may also be a zip or tar archive.
Nothing in a skill is run, or can turn a rule off.

A skill with a high or critical finding is flagged, and exits 1. The exit status
is 2 if there was nothing to scan. SARIF is version 2.1.0.

A baseline knows a skill by its path from the baseline's folder, and a finding by
its rule, file and text, so lines may move. A finding that becomes worse, and a
file that cannot be read, are always reported.`,
		Example: `  skillbus scan examples/skills
  skillbus scan skills.zip --format sarif > skills.sarif
  skillbus scan skills --baseline baseline.json --update-baseline
  skillbus scan skills --baseline baseline.json --fail-on medium`,
		RunE: func(cmd *cobra.Command, paths []string) error { return o.run(cmd.Context(), paths) },
	}
	flags := cmd.Flags()
	flags.StringVar(&o.format, "format", "text", "text, json or sarif")
	flags.StringVar(&o.failOn, "fail-on", "high", "exit 1 for a finding of this `severity` or worse: low, medium, high, critical or never")
	flags.StringVar(&o.config, "config", "", "take your own rules, severities and second opinion from this skillbus.yaml `file`")
	flags.StringVar(&o.baseline, "baseline", "", "leave out the findings that this `file` accepts")
	flags.BoolVar(&o.updateBaseline, "update-baseline", false, "accept the present findings in the baseline")
	flags.BoolVar(&o.explain, "explain", false, "say which pattern or facts produced each finding")
	flags.BoolVarP(&o.verbose, "verbose", "v", false, "among several skills, show each in full as for a single one")
	return cmd
}

func (o scanOptions) run(ctx context.Context, paths []string) error {
	if len(paths) == 0 {
		return errors.New("name a skill, a folder of skills or an archive, as in: skillbus scan ./skills")
	}
	failOn := scan.Critical + 1
	if o.failOn != "never" && failOn.UnmarshalText([]byte(o.failOn)) != nil {
		return fmt.Errorf("--fail-on %q is not a severity; use low, medium, high, critical or never", o.failOn)
	}
	scanner, err := configuredScanner(o.config)
	if err != nil {
		return err
	}
	baseline, err := openBaseline(o.baseline, o.updateBaseline)
	if err != nil {
		return err
	}
	jobs, err := scanJobs(ctx, scanner, paths)
	if err != nil {
		return err
	}
	out, err := o.writer(scanner, len(jobs))
	if err != nil {
		return err
	}
	// Little is live at once, so the default would collect every few files.
	debug.SetGCPercent(400)
	debug.SetMemoryLimit(100 << 20)
	failed := false
	err = scanAll(jobs, func(s render.ScannedSkill) error {
		baseline.apply(&s)
		if !o.explain {
			for i := range s.Findings {
				s.Findings[i].Evidence = ""
			}
		}
		s.Flagged = scan.Report{Findings: s.Findings}.Flagged()
		failed = failed || len(s.Findings) > 0 && s.Findings[0].Severity >= failOn
		return out.Write(s)
	})
	if err := errors.Join(err, out.Close()); err != nil {
		return err
	}
	return cmp.Or(baseline.save(), failIf(failed))
}

func (o scanOptions) writer(scanner localScanner, jobs int) (render.ScanWriter, error) {
	switch o.format {
	case "text":
		return render.NewScanText(o.verbose || jobs == 1), nil
	case "json":
		return render.NewScanJSON(), nil
	case "sarif":
		return render.NewScanSARIF(scanner.Rules())
	}
	return nil, fmt.Errorf("--format %q is not known; use text, json or sarif", o.format)
}
