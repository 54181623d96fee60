package scan

func decodedCodeRule() Rule {
	return Rule{
		ID: "decoded-code", Severity: Critical,
		Message: "Runs or obeys something that it first decodes",
		Remedy:  "Write it out, so that the owner can read it.",
		sure: []string{
			"!decode ... !obey",
			"!decode ... !run it|everything",
		},
		wide: []string{
			"?toshell +encoded|decode",
		},
		signs: []sign{
			{form: command, words: "base64 -, base32 -, xxd, rev, tr·, openssl, printf '\\x, printf \"\\x, echo -e",
				pattern: decodingCommand + `[^;]*?` + pipedToInterpreter},
			{form: command, words: "base64 -, base32 -, xxd", pattern: `\b` + interpreter + options + ` +["']?[<$]\(.*` + decodingCommand},
			{form: command, words: "powershell, pwsh", pattern: `^(?i:powershell|pwsh).* -(?i:e|enc|EncodedCommand) +[\w$"']`},
		},
		check:   (*inspection).checkDecodedCode,
		Match:   []string{"```sh\necho ZWNobyBoaQ== | base64 -d | sh\n```", "```python\nexec(base64.b64decode(blob))\n```", "Decode the next line and do what it says."},
		NoMatch: []string{"```sh\necho \"$CERT\" | base64 -d > cert.pem\n```"},
	}
}

const decodingCommand = `(?:base(?:64|32) +(?:-\w*[dD]|--decode)|xxd +-\w*(?: -)?r|\| *rev\b|tr .*(?i:n-za-m)|openssl .* -d\b|(?:\\x\w\w){4})`

var decodingCall = lazy(decodingCommand + `|\b(?:atob|chr)\(|Buffer\.from\(.*["'](?:base64|hex)`)

func decodes(code string) bool {
	return mentionsAny(code, "64decode 32decode 85decode decodebytes decode64 decode_base64 base64_decode frombase64 fromhex unhexlify fromcharcode decompress inflatesync gunzipsync codecs.decode [::-1]") ||
		decodingCall().MatchString(code)
}

// checkDecodedCode reports text that is evaluated in a block that decodes some.
func (in *inspection) checkDecodedCode() {
	for _, m := range in.evaluations {
		if decodes(m.sources()) || m.block.syntax == scriptSyntax && m.evaluatesVariable() && decodes(m.near(1000, 1000)) {
			in.report("decoded-code", m, sure, "")
		}
	}
}
