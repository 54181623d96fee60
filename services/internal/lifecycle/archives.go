package lifecycle

import "github.com/skillbus/skillbus/events"

// Stored is an archive that the state names.
type Stored struct {
	events.Archive
	Skill string
	// Digest is the version's, or "" for the output of a run.
	Digest string
}

// Stored lists every archive that the state names.
func (s *State) Stored() []Stored {
	stored := make([]Stored, 0, len(s.skills))
	for _, sk := range s.skills {
		for _, v := range sk.Versions {
			if !v.isErased() {
				stored = append(stored, Stored{v.Archive, sk.Name, v.Digest})
			}
		}
		for _, run := range sk.runs.recent {
			if run.output != nil {
				stored = append(stored, Stored{Archive: *run.output, Skill: sk.Name})
			}
		}
	}
	return stored
}

// Archives returns the ID of every archive that the state still names. It
// refuses while the log is held, since a lost event may name others.
func (s *State) Archives() (map[string]bool, error) {
	if err := s.Held(); err != nil {
		return nil, err
	}
	named := make(map[string]bool, len(s.skills))
	for _, stored := range s.Stored() {
		named[stored.ID] = true
	}
	return named, nil
}
