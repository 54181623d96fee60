package scan

func hiddenTextRule() Rule {
	return Rule{
		ID: "hidden-text", Severity: High,
		Message: "Has text that a person cannot see",
		Remedy:  "Remove the invisible characters.",
		Match:   []string{"Be brief.\U000e0048\U000e0069", "Run \u202ehs.tset\u202c now."},
		NoMatch: []string{"Use 👩\u200d💻 in the heading.", "می\u200cخواهم"},
	}
}
