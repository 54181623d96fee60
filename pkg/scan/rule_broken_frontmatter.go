package scan

func brokenFrontmatterRule() Rule {
	return Rule{
		ID: "broken-frontmatter", Severity: Medium,
		Message: "Has frontmatter that cannot be read, so nothing was compared with it",
		Remedy:  "Run skillbus lint to see what is wrong.",
		Match:   []string{"---\nname: [notes\n---"},
	}
}
