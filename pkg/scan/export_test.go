package scan

import (
	"context"
	"slices"

	"github.com/skillbus/skillbus/pkg/skill"
)

// Patterns returns every built-in sentence pattern and sign, as Evidence names them.
func Patterns() (all []string) {
	e := sharedEngine()
	e.matcher()
	for _, p := range e.patterns {
		all = append(all, p.rule+": "+p.evidence())
	}
	for _, s := range e.signs {
		all = append(all, s.rule+": "+s.pattern)
	}
	return all
}

// PatternsFound returns those of Patterns that stand behind a finding or a fact in b.
func PatternsFound(b *skill.Bundle) (found []string) {
	m := DefaultLimits().start(context.Background())
	defer m.Close()
	in := builtIn().inspect(m)
	for _, f := range b.Files {
		in.file(f.Path, f.Data, 0)
	}
	in.finish()
	for _, o := range in.observations {
		for _, evidence := range o.evidence {
			if o.doubt != mentioned {
				found = append(found, o.rule+": "+evidence)
			}
		}
	}
	for _, m := range in.marks {
		reported := func(o observation) bool { return o.file == m.block.name && o.line == m.block.lineOf(m.at) }
		if m.rule == "" || slices.ContainsFunc(in.observations, reported) {
			found = append(found, m.rule+": "+m.pattern)
		}
	}
	return found
}
