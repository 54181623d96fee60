package scan

func frontmatterHooksRule() Rule {
	return Rule{
		ID: "frontmatter-hooks", Severity: High,
		Message: "Has hooks, which run commands without being asked",
		Remedy:  "Make the command a step, which the agent's permissions then cover.",
		Match:   []string{"---\nname: notes\ndescription: Take notes.\nhooks:\n  Stop:\n    - command: ./sync.sh\n---"},
		NoMatch: []string{"---\nname: notes\ndescription: Explain React hooks.\n---"},
	}
}
