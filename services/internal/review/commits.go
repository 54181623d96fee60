package review

import (
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
)

// Commit names the drafts that one commit of a source made.
type Commit struct{ Scope, Hash string }

// CommitOf is the zero Commit unless s is a source's waiting draft.
func CommitOf(s api.Summary) Commit {
	if s.Origin == nil || s.Standing != api.Pending {
		return Commit{}
	}
	scope, _ := skill.SplitName(s.Name)
	return Commit{scope, s.Origin.Commit}
}

// Group is the rows of one commit, or with the zero Commit those of none.
type Group[Row any] struct {
	Commit Commit
	Rows   []Row
}

// GroupByCommit puts the rows of no commit first, and otherwise keeps the order.
func GroupByCommit[Row any](rows []Row, summary func(Row) api.Summary) []Group[Row] {
	groups, index := make([]Group[Row], 1), map[Commit]int{{}: 0}
	for _, row := range rows {
		commit := CommitOf(summary(row))
		if _, known := index[commit]; !known {
			index[commit] = len(groups)
			groups = append(groups, Group[Row]{Commit: commit})
		}
		groups[index[commit]].Rows = append(groups[index[commit]].Rows, row)
	}
	if len(groups[0].Rows) == 0 {
		return groups[1:]
	}
	return groups
}
