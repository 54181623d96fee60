package events

// SkillErased says that an owner has had a version destroyed: its files, its runs'
// output, and the events that hold its text. A reader should drop its own copies.
type SkillErased struct {
	Digest string `json:"digest" erase:"keep"`
	By     string `json:"by" erase:"keep"`
	Reason string `json:"reason" erase:"keep"`
}

// LogErased is the tombstone of an erased version's events. It comes before they
// are deleted, and a reader of the whole log takes each stub in its event's place.
type LogErased struct {
	// Stubs is empty in a backup, which has each stub where its event was.
	Stubs []Stub `json:"stubs"`
}

// Stub is what is left of an erased event.
type Stub struct {
	Position uint64 `json:"position"`
	// KnownLosses is the message's header of that name.
	KnownLosses int `json:"known_losses,omitempty"`
	// Event is the JSON of the event without its text.
	Event string `json:"event"`
}

// Name implements Data.
func (*SkillErased) Name() string { return "SkillErased" }

// Name implements Data.
func (*LogErased) Name() string { return "LogErased" }
