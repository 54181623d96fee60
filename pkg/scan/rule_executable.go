package scan

func executableRule() Rule {
	return Rule{
		ID: "executable", Severity: High,
		Message: "Holds machine code or bytecode, which cannot be read",
		Remedy:  "Ship the source instead.",
	}
}
