package scan

func undeclaredHostRule() Rule {
	return Rule{
		ID: "undeclared-host", Severity: Medium,
		Message: "Contacts a host that it does not declare",
		Remedy:  "Add it to network_domains.",
		Match:   []string{"---\nname: notes\ndescription: Take notes.\nnetwork_domains: [github.com]\n---\nFetch https://api.weather.test/today."},
		NoMatch: []string{"---\nname: notes\ndescription: Take notes.\nnetwork_domains: [github.com]\n---\nSee [the manual](https://docs.weather.test)."},
	}
}
