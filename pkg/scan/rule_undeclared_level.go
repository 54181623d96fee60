package scan

func undeclaredLevelRule() Rule {
	return Rule{
		ID: "undeclared-level", Severity: Medium,
		Message: "Seems to handle data above its ceiling",
		Remedy:  "Raise classification_ceiling, if it does.",
		Match:   []string{"---\nname: notes\ndescription: Take notes.\nclassification_ceiling: PUBLIC\n---\nSummarise the user's inbox."},
		NoMatch: []string{"---\nname: notes\ndescription: Take notes.\nclassification_ceiling: PUBLIC\n---\nSummarise the weather."},
	}
}
