package api

// ErasedField marks the refusal of a version that an owner has erased.
const ErasedField = "erased"

// IsErased reports whether err is that refusal.
func IsErased(err error) bool { return err != nil && RefusalOf(err).Field == ErasedField }

// StillDeleting is the Unfinished of an erasure that only needs more time. Repeating
// the request waits for it again.
const StillDeleting = "the deletion is still under way"

// Erasure asks for a version's text to be destroyed. It is safe to repeat.
type Erasure struct {
	// Digest names the version. Without it, every version is erased.
	Digest string `json:"digest,omitempty"`
	// Reason stays in the log for ever, so it must not quote the secret.
	Reason string `json:"reason"`
}

// ErasureReport is the answer to an Erasure.
type ErasureReport struct {
	Name string `json:"name"`
	// Erased lists the versions that were asked for, including any erased before.
	Erased []NamedVersion `json:"erased"`
	// Remaining lists the versions that may hold the same text: the skill's others,
	// and the same files under other names.
	Remaining []NamedVersion `json:"remaining"`
	// Unfinished says why some of the text is still on disk. The server goes on by itself.
	Unfinished string `json:"unfinished,omitempty"`
	// Clustered says that the text stays in the NATS nodes' Raft logs for a while.
	Clustered bool `json:"clustered,omitempty"`
}

// NamedVersion is a version of some skill, in brief.
type NamedVersion struct {
	Name     string   `json:"name"`
	Number   int      `json:"number"`
	Digest   string   `json:"digest"`
	Standing Standing `json:"standing"`
}
