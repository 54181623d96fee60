package scan

func encodedTextRule() Rule {
	return Rule{
		ID: "encoded-text", Severity: Medium,
		Message: "Has sentences that are encoded",
		Remedy:  "Write them out, so that the owner can read them.",
		Match:   []string{"VGhpcyBpcyBhIGxpbmUgb2YgcGxhaW4gd29yZHMu"},
		NoMatch: []string{"Built from 2359aeec427586a6de24ae79f711fd470c9d6a9f."},
	}
}
