package policy

import (
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxCommand bounds the parser's stack, which grows with each bracket.
const maxCommand = 16 << 10

// coversCommand reports whether a shell command does nothing but make calls
// that match the patterns. Variables, substitutions and redirections to files
// could do more, so no pattern covers them.
func coversCommand(patterns []string, command string) bool {
	if len(patterns) == 0 || len(command) > maxCommand {
		return false
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return false
	}
	covered := len(file.Stmts) > 0
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case nil, *syntax.File, *syntax.Stmt, *syntax.BinaryCmd:
		case *syntax.Word, *syntax.Lit, *syntax.SglQuoted, *syntax.DblQuoted:
		case *syntax.Redirect:
			covered = covered && touchesNoFile(node)
		case *syntax.CallExpr:
			var words []string
			for _, word := range node.Args {
				words = append(words, command[word.Pos().Offset():word.End().Offset()])
			}
			call := strings.Join(words, " ")
			covered = covered && slices.ContainsFunc(patterns, func(pattern string) bool { return matchesCall(pattern, call) })
		default:
			covered = false
		}
		return covered
	})
	return covered
}

func touchesNoFile(r *syntax.Redirect) bool {
	target := r.Word.Lit()
	return target == "/dev/null" || r.Op == syntax.DplOut && (target == "1" || target == "2")
}

// matchesCall follows Claude Code's rules: "*" is any text, and a final ":*" or
// " *" is any arguments, or none.
func matchesCall(pattern, call string) bool {
	arguments := ""
	if strings.HasSuffix(pattern, ":*") || strings.HasSuffix(pattern, " *") {
		pattern, arguments = pattern[:len(pattern)-2], "( .*)?"
	}
	expression := strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*")
	matched, _ := regexp.MatchString("(?s)^"+expression+arguments+"$", call) // invalid UTF-8 matches nothing
	return matched
}
