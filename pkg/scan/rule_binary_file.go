package scan

func binaryFileRule() Rule {
	return Rule{
		ID: "binary-file", Severity: Medium,
		Message: "Holds a binary file of an unknown kind, of which only the text was read",
		Remedy:  "Use a text format if there is one.",
	}
}
