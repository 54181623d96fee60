package events

// RunDismissed says that a person has seen a run that went wrong, so that it is no
// longer listed as troubled.
type RunDismissed struct {
	Run string `json:"run" erase:"keep"`
	By  string `json:"by" erase:"keep"`
}

// Name implements Data.
func (*RunDismissed) Name() string { return "RunDismissed" }
