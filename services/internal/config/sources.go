package config

import (
	"errors"
	"fmt"
	"time"
)

// Sources is the sources section.
type Sources struct {
	PollInterval *Duration `yaml:"poll_interval"`
	// FileRoots are the folders that a file URL may name, on a server that other
	// machines can reach.
	FileRoots []string `yaml:"file_roots"`
}

// Interval is the time between two looks at a source.
func (s Sources) Interval() time.Duration {
	return time.Duration(s.PollInterval.secondsOr(time.Minute)) * time.Second
}

// resolve makes the roots, which are relative to dir, absolute.
func (s *Sources) resolve(dir string) (err error) {
	if s.Interval() < time.Second {
		return errors.New("sources.poll_interval must be 1s or more")
	}
	for i, root := range s.FileRoots {
		if s.FileRoots[i], err = absolute(dir, root); err != nil {
			return fmt.Errorf("sources.file_roots: %w", err)
		}
	}
	return nil
}
