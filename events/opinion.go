package events

// OpinionConfigured says whether a version needs a model's second opinion before
// it can be approved.
type OpinionConfigured struct {
	// Model is the digest of the model's settings. It is empty if none is asked.
	Model string `json:"model"`
}

// OpinionRecorded holds a model's answer about a version, or its failure to give
// one. Its findings add to those of the version's scan, and take the place of an
// earlier failure's. If they differ from those, the event's ID becomes the scan's.
type OpinionRecorded struct {
	Digest string `json:"digest" erase:"keep"`
	// Model is that of the OpinionConfigured in force.
	Model string `json:"model" erase:"keep"`
	// Failed says that some of the version has no readable answer. A finding says
	// why, and flags it.
	Failed bool `json:"failed,omitempty"`
	// Findings has the worst first. Their messages may hold the model's words,
	// which are as untrusted as the skill's.
	Findings []Finding `json:"findings" erase:"drop"`
	// NewWarnings lists the warnings that the version did not have before.
	NewWarnings []string `json:"new_warnings,omitempty" erase:"drop"`
}

// Name implements Data.
func (*OpinionConfigured) Name() string { return "OpinionConfigured" }

// Name implements Data.
func (*OpinionRecorded) Name() string { return "OpinionRecorded" }
