package api

// Diff is what changed between two versions.
type Diff struct {
	// From is empty when there is nothing to compare with.
	From  string       `json:"from"`
	To    string       `json:"to"`
	Files []FileChange `json:"files"`
}

// FileChange is what changed in one file.
type FileChange struct {
	Path string `json:"path"`
	// Change is "added", "removed" or "changed".
	Change string `json:"change"`
	// Note describes what Unified cannot show, such as the executable bit.
	Note    string `json:"note,omitempty"`
	Unified string `json:"unified,omitempty"`
}
