package lifecycle

import (
	"slices"

	"github.com/skillbus/skillbus/pkg/api"
)

// Sources describes every source, in order of scope.
func (s *State) Sources(by Principal) ([]api.Source, error) {
	if err := s.Authorize(by, ReadSources, Target{}); err != nil {
		return nil, err
	}
	sources := []api.Source{}
	for _, scope := range s.SourceScopes() {
		sources = append(sources, s.describeSource(s.sources[scope]))
	}
	return sources, nil
}

// ShowSource describes one source.
func (s *State) ShowSource(by Principal, scope string) (api.Source, error) {
	src, err := s.findSource(by, ReadSources, scope)
	if err != nil {
		return api.Source{}, err
	}
	return s.describeSource(src), nil
}

// FailingSources lists the sources that cannot be pulled.
func (s *State) FailingSources() (problems []api.Problem) {
	for _, scope := range s.SourceScopes() {
		if src := s.sources[scope]; src.Error != "" {
			problems = append(problems, api.Problem{Part: "source " + scope, Since: src.FailingSince, Error: src.Error})
		}
	}
	return problems
}

func (s *State) describeSource(src *Source) api.Source {
	described := src.Source
	described.FollowVote, described.FollowStopped = s.describeFollowVote(src), s.followStopped(src)
	for _, sk := range s.byScope[src.Scope] {
		if v := sk.Newest; v.Standing == api.Pending {
			described.Pending++
			if v.Scan == "" || v.AwaitsOpinion {
				described.Unscanned++
			} else if at, ok := s.NextApproval(sk.Name, v.Created); ok && !at.After(v.Created) {
				described.Approving++
			}
		}
		if sk.Deletion().Undecided() {
			described.Deleted = append(described.Deleted, sk.Name)
		}
	}
	slices.Sort(described.Deleted)
	return described
}
