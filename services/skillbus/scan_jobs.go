package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/skillbus/skillbus/pkg/scan"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/agent/fspath"
	"github.com/skillbus/skillbus/services/skillbus/render"
	"github.com/skillbus/skillbus/services/skillbus/term"
)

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
