package api

// SubmitOptions adjust a submission. The zero value returns once the draft is
// safely stored.
type SubmitOptions struct {
	// Wait holds the answer until the scan has finished, for up to 50 seconds.
	Wait bool `json:"wait,omitempty"`
	// Watcher marks a draft that a program found in a folder. Nothing changes
	// if the skill has ever had its digest.
	Watcher bool `json:"watcher,omitempty"`
	// Agent is whom a new skill belongs to. Only an owner may name another.
	Agent string `json:"agent,omitempty"`
	// Scope makes the skill's full name SCOPE/NAME. Without one, a draft whose
	// name another holds goes into the scope that is named after its agent.
	Scope string `json:"scope,omitempty"`
	// Project marks a new skill in Scope as a project's. It is checked where it
	// lies, and delivered to no other folder.
	Project bool `json:"project,omitempty"`
	// Base is the full digest of the version that the draft began from, by default
	// the active one. Of several skills with the draft's name, it picks one.
	Base string `json:"base,omitempty"`
	// Replaces is the digest that the same working copy last submitted. A Watcher
	// draft with a Base displaces no other draft.
	Replaces string `json:"replaces,omitempty"`
}

// Receipt is the answer to a draft that was taken. Its Summary describes that
// draft, even if a newer one has followed.
type Receipt struct {
	Summary
	// Location is the URL of the draft in the HTTP API.
	Location string `json:"location,omitempty"`
	// Changed is false if the server already had this draft.
	Changed bool `json:"changed"`
	// LeftOut lists the local files, such as .env, that were not bundled.
	LeftOut []string `json:"left_out,omitempty"`
}

// Rescan is the answer to a request to scan a skill again.
type Rescan struct {
	Name string `json:"name"`
	// Asked counts the versions that had no second opinion, and were sent to the model.
	Asked int `json:"asked,omitempty"`
	// Scanned counts the versions whose last scan had other rules or failed.
	Scanned     int `json:"scanned"`
	NewWarnings int `json:"new_warnings"`
}
