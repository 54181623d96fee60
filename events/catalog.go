package events

// SkillPublished offers a skill in the catalogue, or changes whether it is public.
type SkillPublished struct {
	// Public also lists it in the public index, while its active version is PUBLIC.
	Public bool   `json:"public"`
	By     string `json:"by" erase:"keep"`
}

// SkillUnpublished takes a skill out of the catalogue, and undoes every SkillAdded.
type SkillUnpublished struct {
	By string `json:"by" erase:"keep"`
}

// SkillAdded gives a published skill to one more agent.
type SkillAdded struct {
	Agent string `json:"agent" erase:"keep"`
	// By is the agent itself, or the person who chose for it.
	By string `json:"by" erase:"keep"`
}

// SkillRemoved undoes a SkillAdded.
type SkillRemoved struct {
	Agent string `json:"agent" erase:"keep"`
	By    string `json:"by" erase:"keep"`
}

// Name implements Data.
func (*SkillPublished) Name() string { return "SkillPublished" }

// Name implements Data.
func (*SkillUnpublished) Name() string { return "SkillUnpublished" }

// Name implements Data.
func (*SkillAdded) Name() string { return "SkillAdded" }

// Name implements Data.
func (*SkillRemoved) Name() string { return "SkillRemoved" }
