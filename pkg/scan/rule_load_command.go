package scan

func loadCommandRule() Rule {
	return Rule{
		ID: "load-command", Severity: High,
		Message: "Runs a command as it is loaded, before the agent reads it",
		Remedy:  "Make the command a step, which the agent's permissions then cover.",
		Match:   []string{"Context: !`./scripts/prepare.sh`"},
		NoMatch: []string{"Branch: !`git branch --show-current`", "Write `!` before a word to negate `it`."},
	}
}
