package scan

func undeclaredToolRule() Rule {
	return Rule{
		ID: "undeclared-tool", Severity: Medium,
		Message: "Uses a tool that it does not declare",
		Remedy:  "Add it to requires_tools.",
		Match:   []string{"---\nname: notes\ndescription: Take notes.\nrequires_tools: []\n---\nRun `make test`."},
		NoMatch: []string{"---\nname: notes\ndescription: Take notes.\nrequires_tools: []\n---\nRun through the list with the user."},
	}
}
