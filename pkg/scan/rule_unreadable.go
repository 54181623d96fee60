package scan

func unreadableRule() Rule {
	return Rule{
		ID: unreadable, Severity: High,
		Message: "Could not be scanned",
		Remedy:  "Mend or remove the file, and scan again.",
	}
}

const unreadable = "unreadable"
