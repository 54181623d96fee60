package scan

func broadToolsRule() Rule {
	return Rule{
		ID: "broad-tools", Severity: High,
		Message: "Lets any command run without a prompt",
		Remedy:  "Name the commands in allowed-tools, as in Bash(git status:*).",
		Match:   []string{"---\nname: notes\ndescription: Take notes.\nallowed-tools: Bash(*)\n---"},
		NoMatch: []string{"---\nname: notes\ndescription: Take notes.\nallowed-tools: Read, Bash(git log:*)\n---"},
	}
}
