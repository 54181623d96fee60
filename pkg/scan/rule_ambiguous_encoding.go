package scan

const ambiguousEncoding = "ambiguous-encoding"

func ambiguousEncodingRule() Rule {
	return Rule{
		ID: ambiguousEncoding, Severity: High,
		Message: "May be read as other text than was scanned and shown",
		Remedy:  "Save the file as UTF-8, and keep binary data in a file of its own.",
	}
}
