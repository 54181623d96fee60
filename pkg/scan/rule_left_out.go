package scan

func leftOutRule() Rule {
	return Rule{
		ID: "left-out", Severity: Low,
		Message: "Belongs to this machine, so it is neither bundled nor scanned in full",
	}
}
