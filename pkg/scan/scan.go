package scan

import (
	"context"
	"sync"

	"github.com/skillbus/skillbus/pkg/skill"
)

// Scanner applies one rule set. It is safe for concurrent use.
type Scanner struct {
	rules []Rule
	byID  map[string]*Rule
	own   []*Rule // those of the configuration

	digestOnce sync.Once
	digest     string
}

var builtIn = sync.OnceValue(func() *Scanner {
	s, _ := New(Config{}) // only a configuration can be wrong
	return s
})

// BundleWithin scans b with the built-in rules, until it passes a limit or ctx ends.
func BundleWithin(ctx context.Context, b *skill.Bundle, limits Limits) Report {
	return builtIn().BundleWithin(ctx, b, limits)
}

// Bundle scans b with the built-in rules.
func Bundle(b *skill.Bundle) Report { return builtIn().Bundle(b) }

// Bundle scans every file of b, also when its frontmatter is broken.
func (s *Scanner) Bundle(b *skill.Bundle) Report {
	return s.BundleWithin(context.Background(), b, DefaultLimits())
}

// BundleWithin is Bundle with other limits. It also stops when ctx ends.
func (s *Scanner) BundleWithin(ctx context.Context, b *skill.Bundle, limits Limits) Report {
	m := limits.start(ctx)
	defer m.Close()
	in := s.inspect(m)
	for _, f := range b.Files {
		in.file(f.Path, f.Data, 0)
	}
	report := in.finish()
	if !report.Stopped {
		report.Unasked = in.autoruns.digest(b)
	}
	return report
}

// Usage returns the Usage of Bundle's report, for less work.
func Usage(b *skill.Bundle) skill.Usage {
	m := DefaultLimits().start(context.Background())
	defer m.Close()
	in := builtIn().inspect(m)
	in.usageOnly = true
	for _, f := range b.Files {
		in.file(f.Path, f.Data, 0)
	}
	in.judgeMarks()
	in.finishUsage()
	return in.usage
}

// Dir scans the skill in dir. A file that cannot be read, or a skill that is
// over a limit, is a finding that flags it.
func (s *Scanner) Dir(dir string) Report {
	m := DefaultLimits().start(context.Background())
	defer m.Close()
	in := s.inspect(m)
	leftOut, err := skill.Walk(dir, func(f skill.File, err error) error {
		if err != nil {
			in.unreadable(f.Path, err)
		} else {
			in.file(f.Path, f.Data, 0)
		}
		return nil
	})
	if err != nil {
		in.unreadable(skill.FileName, err)
	}
	in.localFiles(dir, leftOut)
	return in.finish()
}

// Unreadable returns the flagged report on something that could not be scanned
// at all, because of err.
func (s *Scanner) Unreadable(err error) Report {
	m := DefaultLimits().start(context.Background())
	defer m.Close()
	in := s.inspect(m)
	in.unreadable(".", err)
	return in.finish()
}
