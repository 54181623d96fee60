package render

import (
	"fmt"
	"strings"
	"time"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/review"
	"github.com/skillbus/skillbus/services/skillbus/term"
)

const maxProblemsShown = 20

// Source prints where a source is, what its last pull found, and what waits for a person.
func Source(s api.Source) {
	fmt.Println(term.Bold(s.Scope), term.Line(s.Describe()))
	if s.Commit != "" {
		fmt.Printf("  Commit %s has %s, with %s waiting.\n", api.ShortCommit(s.Commit), term.Count(s.Skills, "skill"), term.Count(s.Pending, "draft"))
	}
	switch {
	case s.Error != "":
		fmt.Println(" ", term.Bad("Failing since "+s.FailingSince.Local().Format(time.DateTime)+": "+term.Line(s.Error)))
	case s.Pulling != "":
		fmt.Printf("  Commit %s is being pulled.\n", api.ShortCommit(s.Pulling))
	}
	fmt.Println(" ", term.Line(review.SourceFollowing(s)))
	shown := s.Problems[:min(len(s.Problems), maxProblemsShown)]
	for _, problem := range shown {
		fmt.Printf("  %s %s: %s\n", term.Warn("not taken:"), term.Line(problem.Path), term.Line(problem.Message))
	}
	if more := s.ProblemCount - len(shown); more > 0 {
		fmt.Printf("  and %d more; see --json, or run skillbus lint on a checkout\n", more)
	}
	if len(s.Deleted) > 0 {
		fmt.Printf("  %s %s; revoke or keep each\n", term.Warn("deleted upstream, and still active:"), strings.Join(s.Deleted, ", "))
	}
}
