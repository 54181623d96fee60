package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/skillbus/skillbus/pkg/scan"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/agent/atomicfile"
	"github.com/skillbus/skillbus/services/skillbus/render"
)

// baselineFile is a baseline on disk. A nil one accepts nothing.
type baselineFile struct {
	scan.Baseline
	path   string // absolute
	update bool
}

func openBaseline(path string, update bool) (*baselineFile, error) {
	if path == "" {
		if update {
			return nil, errors.New("--update-baseline needs a file; add --baseline baseline.json")
		}
		return nil, nil
	}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	b := &baselineFile{path: absolute, update: update}
	data, err := os.ReadFile(path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && update:
		return b, nil
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("there is no baseline at %s; add --update-baseline to write it", path)
	case err != nil:
		return nil, err
	}
	if err := b.decode(skill.Text(data)); err != nil {
		return nil, fmt.Errorf("%s is not a baseline (%w); mend it, or name another file", path, err)
	}
	return b, nil
}

func (b *baselineFile) decode(text string) error {
	if strings.TrimSpace(text) == "" {
		return errors.New("it is empty")
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&b.Baseline)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d: %w", 1+strings.Count(text[:syntax.Offset], "\n"), err)
	}
	return err
}

// apply leaves the accepted findings out of s. A skill goes by its path from
// the baseline's folder, so that it cannot take over another's by its name.
func (b *baselineFile) apply(s *render.ScannedSkill) {
	if b == nil {
		return
	}
	key, _ := filepath.Abs(s.Path) // it fails only without a working folder, which openBaseline had
	if relative, err := filepath.Rel(filepath.Dir(b.path), key); err == nil {
		key = filepath.ToSlash(relative)
	}
	if b.update {
		b.Accept(key, s.Findings)
	}
	fresh := b.Fresh(key, s.Findings)
	s.Findings, s.Accepted = fresh, len(s.Findings)-len(fresh)
}

func (b *baselineFile) save() error {
	if b == nil || !b.update {
		return nil
	}
	data, err := json.MarshalIndent(b.Baseline, "", "  ")
	if err != nil {
		return err
	}
	return atomicfile.Update(b.path, append(data, '\n'), 0o644)
}
