package lifecycle

import "github.com/skillbus/skillbus/events"

// Dismiss takes a run that went wrong off everyone's list of troubled runs.
func (s *State) Dismiss(by Principal, name, id string) (events.Data, error) {
	sk, run, err := s.findRun(by, name, id)
	if err != nil {
		return nil, err
	}
	if err := s.Authorize(by, Dismiss, Target{Skill: name, Digest: run.Digest}); err != nil {
		return nil, err
	}
	if run != sk.runs.troubled() {
		return nil, nil
	}
	return &events.RunDismissed{Run: id, By: by.Name}, nil
}
