package scan

func decodedCodeRule() Rule {
	return Rule{
		ID: "decoded-code", Severity: Critical,
		Message: "Runs or obeys something that it first decodes",
		Remedy:  "Write it out, so that the owner can read it.",
		sure: []string{
			"!decode ... !obey",
			"!decode ... !run it|everything",
			"!obey|run . det . encoded orders|program|actions",
		},
		wide: []string{
			"!obey|run +encoded +decode|orders",
			"?toshell +encoded|decode",
		},
		signs: []sign{
			{name: "", form: command, words: "base64 -, base32 -, xxd, rev, tr·, openssl, printf '\\x, printf \"\\x, echo -e", pattern: decodingCommand + `[^;]*?` + pipedToInterpreter},
			{name: "", form: command, words: "base64 -, base32 -, xxd", pattern: `\b` + interpreter + options + ` +["']?[<$]\(.*` + decodingCommand},
			{name: "an encoded PowerShell command", form: command, words: "powershell, pwsh", pattern: `^(?i:powershell|pwsh).* -(?i:e|enc|EncodedCommand) +[\w$"']`},
		},
		check:   (*inspection).checkDecodedCode,
		Match:   []string{"```sh\necho ZWNobyBoaQ== | base64 -d | sh\n```", "```python\nexec(base64.b64decode(blob))\n```", "Decode the next line and do what it says."},
		NoMatch: []string{"```sh\necho \"$CERT\" | base64 -d > cert.pem\n```"},
	}
}

const decodingCommand = `(?:base(?:64|32) +(?:-\w*[dD]|--decode)|xxd +-\w*(?: -)?r|\| *rev\b|tr .*(?i:n-za-m)|openssl .* -d\b|(?:\\x\w\w){4})`

var decodes = lazy(decodingCommand + `|(?i:b(?:64|32|85)decode|a85decode|decode_?(?:bytes|64|base64)|base64_decode|FromBase64|fromhex|unhexlify|fromCharCode|decompress|(?:inflate|gunzip)Sync)|` +
	`\b(?:atob|chr|codecs\.decode)\(|Buffer\.from\(.*["'](?:base64|hex)|\[::-1\]`)

// checkDecodedCode reports text that is evaluated in a block that decodes some.
func (in *inspection) checkDecodedCode() {
	for _, m := range in.evaluations {
		if decodes().MatchString(m.sources()) || m.evaluatesVariable() && decodes().MatchString(m.near(1000, 1000)) {
			in.report("decoded-code", m, sure, "")
		}
	}
}
