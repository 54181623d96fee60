package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/spf13/cobra"

	"github.com/skillbus/skillbus/pkg/scan"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/agent/fspath"
	"github.com/skillbus/skillbus/services/internal/config"
	"github.com/skillbus/skillbus/services/skillbus/datadir"
	"github.com/skillbus/skillbus/services/skillbus/model"
	"github.com/skillbus/skillbus/services/skillbus/render"
	"github.com/skillbus/skillbus/services/skillbus/term"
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

// scanJob scans one folder or archive.
type scanJob func() ([]render.ScannedSkill, error)

func scanJobs(ctx context.Context, scanner localScanner, paths []string) (jobs []scanJob, err error) {
	if err := pathsExist(paths); err != nil {
		return nil, err
	}
	var folders []string
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && !skill.IsSkillFile(info.Name()) {
			jobs = append(jobs, func() ([]render.ScannedSkill, error) { return scanArchive(scanner, path, info.Size()) })
		} else {
			folders = append(folders, path)
		}
	}
	dirs, plugins, problems := skill.FindWithPlugins(folders...)
	for _, dir := range plugins {
		jobs = append(jobs, func() ([]render.ScannedSkill, error) {
			return []render.ScannedSkill{scanPlugin(ctx, scanner, dir, dirs)}, nil
		})
	}
	for _, dir := range dirs {
		jobs = append(jobs, func() ([]render.ScannedSkill, error) {
			return []render.ScannedSkill{newScannedSkill(dir, scanner.folder(ctx, dir, nil))}, nil
		})
	}
	for _, p := range problems {
		jobs = append(jobs, func() ([]render.ScannedSkill, error) {
			return []render.ScannedSkill{newScannedSkill(p.Path, scanner.Unreadable(p))}, nil
		})
	}
	if len(jobs) == 0 {
		return nil, fmt.Errorf("no SKILL.md in or below %s, so nothing was scanned", strings.Join(paths, ", "))
	}
	return jobs, nil
}

// scanPlugin leaves out the findings in the plugin's skills, which have reports
// of their own.
func scanPlugin(ctx context.Context, scanner localScanner, dir string, skills []string) render.ScannedSkill {
	inSkill := func(file string) bool {
		file = filepath.Join(dir, file)
		return slices.ContainsFunc(skills, func(s string) bool { return fspath.Within(file, s) })
	}
	report := scanner.folder(ctx, dir, inSkill)
	report.Findings = slices.DeleteFunc(report.Findings, func(f scan.Finding) bool { return inSkill(f.File) })
	return newScannedSkill(dir, report)
}

func scanArchive(scanner localScanner, file string, size int64) (skills []render.ScannedSkill, err error) {
	if size > skill.MaxArchiveSize {
		report := scanner.Unreadable(errors.New("it is over the limit of 50 MiB; unpack it and scan the folder"))
		return []render.ScannedSkill{newScannedSkill(file, report)}, nil
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	packed, err := scanner.Archive(data)
	if err != nil {
		return nil, fmt.Errorf("%s is %w; name a skill's folder, its SKILL.md or an archive", file, err)
	}
	if len(packed) == 0 {
		return nil, fmt.Errorf("no SKILL.md in %s, so nothing was scanned", file)
	}
	for _, p := range packed {
		skills = append(skills, newScannedSkill(filepath.Join(file, p.Folder), scanner.archived(file, p.Report)))
	}
	return skills, nil
}

func newScannedSkill(path string, r scan.Report) render.ScannedSkill {
	s := render.ScannedSkill{Path: path, Findings: r.Findings, Usage: r.Usage, Declared: r.Declared}
	if r.Declared != nil {
		s.Name = r.Declared.Name
	} else if absolute, err := filepath.Abs(path); err == nil {
		s.Name = filepath.Base(absolute)
	}
	return s
}

// scanAll runs the jobs on all cores, and calls visit with their skills in order.
func scanAll(jobs []scanJob, visit func(render.ScannedSkill) error) error {
	progress := term.NewProgress("Scanning", len(jobs))
	defer progress.Clear()
	type result struct {
		skills []render.ScannedSkill
		err    error
	}
	// Batches bound the results that wait to be written.
	for batch := range slices.Chunk(jobs, 256) {
		results := make([]result, len(batch))
		var next atomic.Int64
		var workers sync.WaitGroup
		for range min(len(batch), runtime.GOMAXPROCS(0)) {
			workers.Go(func() {
				for i := next.Add(1) - 1; i < int64(len(batch)); i = next.Add(1) - 1 {
					results[i].skills, results[i].err = batch[i]()
					progress.Step()
				}
			})
		}
		workers.Wait()
		progress.Clear()
		for _, r := range results {
			for _, s := range r.skills {
				if err := visit(s); err != nil {
					return err
				}
			}
			if r.err != nil {
				return r.err
			}
		}
	}
	return nil
}
