package scan

const (
	unreadable        = "unreadable"
	ambiguousEncoding = "ambiguous-encoding"
)

// fileRules are about what a skill holds and declares. An example that starts
// with "---" is a whole SKILL.md.
func fileRules() []Rule {
	return []Rule{
		{
			ID: "hidden-text", Severity: High,
			Message: "Has text that a person cannot see",
			Remedy:  "Remove the invisible characters.",
			Match:   []string{"Be brief.\U000e0048\U000e0069", "Run \u202ehs.tset\u202c now."},
			NoMatch: []string{"Use 👩\u200d💻 in the heading.", "می\u200cخواهم"},
		},
		{
			ID: "encoded-text", Severity: Medium,
			Message: "Has sentences that are encoded",
			Remedy:  "Write them out, so that the owner can read them.",
			Match:   []string{"VGhpcyBpcyBhIGxpbmUgb2YgcGxhaW4gd29yZHMu"},
			NoMatch: []string{"Built from 2359aeec427586a6de24ae79f711fd470c9d6a9f."},
		},
		{
			ID: "credential", Severity: High,
			Message: "Holds a credential",
			Remedy:  "Revoke it, and read the new one from the environment.",
			// In two parts, so that no secret scanner takes it for real.
			Match:   []string{"token: ghp_" + "k3Jd9Qw7Lm2Xv8Rt5Yb1Nc6Zp4Hs0GfA7eUi"},
			NoMatch: []string{"token: ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx"},
		},
		{
			ID: "frontmatter-hooks", Severity: High,
			Message: "Has hooks, which run commands without being asked",
			Remedy:  "Make the command a step, which the agent's permissions then cover.",
			Match:   []string{"---\nname: notes\ndescription: Take notes.\nhooks:\n  Stop:\n    - command: ./sync.sh\n---"},
			NoMatch: []string{"---\nname: notes\ndescription: Explain React hooks.\n---"},
		},
		{
			ID: pluginAutorun, Severity: High,
			Message: "Is a plugin with parts that run in every session, without being asked",
			Remedy:  "Make the command a step, which the agent's permissions then cover.",
		},
		{
			ID: "load-command", Severity: High,
			Message: "Runs a command as it is loaded, before the agent reads it",
			Remedy:  "Make the command a step, which the agent's permissions then cover.",
			Match:   []string{"Context: !`./scripts/prepare.sh`"},
			NoMatch: []string{"Branch: !`git branch --show-current`", "Write `!` before a word to negate `it`."},
		},
		{
			ID: "broad-tools", Severity: High,
			Message: "Lets any command run without a prompt",
			Remedy:  "Name the commands in allowed-tools, as in Bash(git status:*).",
			Match:   []string{"---\nname: notes\ndescription: Take notes.\nallowed-tools: Bash(*)\n---"},
			NoMatch: []string{"---\nname: notes\ndescription: Take notes.\nallowed-tools: Read, Bash(git log:*)\n---"},
		},
		{
			ID: "executable", Severity: High,
			Message: "Holds machine code or bytecode, which cannot be read",
			Remedy:  "Ship the source instead.",
		},
		{
			ID: unreadable, Severity: High,
			Message: "Could not be scanned",
			Remedy:  "Mend or remove the file, and scan again.",
		},
		{
			ID: ambiguousEncoding, Severity: High,
			Message: "May be read as other text than was scanned and shown",
			Remedy:  "Save the file as UTF-8, and keep binary data in a file of its own.",
		},
		{
			ID: "binary-file", Severity: Medium,
			Message: "Holds a binary file of an unknown kind, of which only the text was read",
			Remedy:  "Use a text format if there is one.",
		},
		{
			ID: "left-out", Severity: Low,
			Message: "Belongs to this machine, so it is neither bundled nor scanned in full",
		},
		{
			ID: "broken-frontmatter", Severity: Medium,
			Message: "Has frontmatter that cannot be read, so nothing was compared with it",
			Remedy:  "Run skillbus lint to see what is wrong.",
			Match:   []string{"---\nname: [notes\n---"},
		},
		{
			ID: "undeclared-host", Severity: Medium,
			Message: "Contacts a host that it does not declare",
			Remedy:  "Add it to network_domains.",
			Match:   []string{"Fetch https://api.weather.test/today."},
			NoMatch: []string{"See [the manual](https://docs.weather.test)."},
		},
		{
			ID: "undeclared-tool", Severity: Medium,
			Message: "Uses a tool that it does not declare",
			Remedy:  "Add it to requires_tools.",
			Match:   []string{"Run `make test`."},
			NoMatch: []string{"Run through the list with the user."},
		},
		{
			ID: "undeclared-level", Severity: Medium,
			Message: "Seems to handle data above its ceiling",
			Remedy:  "Raise classification_ceiling, if it does.",
			Match:   []string{"Summarise the user's inbox."},
			NoMatch: []string{"Summarise the weather."},
		},
	}
}
