package lifecycle

import (
	"cmp"
	"slices"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
)

// Runs lists a skill's recent runs, newest first.
func (s *State) Runs(by Principal, name string) ([]api.Run, error) {
	sk, err := s.authorizedSkill(by, ReadSkills, name, "")
	if err != nil {
		return nil, err
	}
	list := []api.Run{}
	for _, run := range slices.Backward(sk.runs.recent) {
		if sk.canSeeRun(by, run) {
			list = append(list, sk.describeRun(run))
		}
	}
	return list, nil
}

// Run describes one recent run.
func (s *State) Run(by Principal, name, id string) (api.Run, error) {
	sk, run, err := s.findRun(by, name, id)
	if err != nil {
		return api.Run{}, err
	}
	return sk.describeRun(run), nil
}

// Requested describes the run that an owner's request fired.
func (s *State) Requested(by Principal, name, request string) (api.Run, error) {
	sk, err := s.authorizedSkill(by, ReadSkills, name, "")
	if err != nil {
		return api.Run{}, err
	}
	run := sk.runs.requested(request)
	if run == nil {
		return api.Run{}, api.Refuse(api.Conflict, "%s fired, but later triggers have already taken its place", name)
	}
	return s.Run(by, name, run.ID)
}

// RunOutput returns where a run's output is. Its size is 0 if there is none.
func (s *State) RunOutput(by Principal, name, id string) (events.Archive, error) {
	sk, run, err := s.findRun(by, name, id)
	if err != nil {
		return events.Archive{}, err
	}
	on := Target{Skill: name, Digest: run.Digest}
	if err := s.Authorize(by, ReadRunOutput, on); err != nil {
		return events.Archive{}, err
	}
	mayRead := func(group Principal) bool {
		return sk.canSeeRun(group, run) && s.permits(group, ReadRunOutput, on) == nil
	}
	if _, ok := by.firstGroup(mayRead); !ok {
		return events.Archive{}, api.Refuse(api.Forbidden, "none of your groups both sees %s and has the ceiling to read its output", name)
	}
	if run.output == nil {
		return events.Archive{}, nil
	}
	return *run.output, nil
}

// TroubledRuns lists, newest first, the last run of each active version if it
// went wrong, and nobody has dismissed it or started another since.
func (s *State) TroubledRuns(by Principal) ([]api.Run, error) {
	if err := s.Authorize(by, ReadSkills, Target{}); err != nil {
		return nil, err
	}
	list := []api.Run{}
	for _, sk := range s.troubled {
		if run := sk.runs.troubled(); sk.isCurrent(run) && sk.canSeeRun(by, run) {
			list = append(list, sk.describeRun(run))
		}
	}
	slices.SortFunc(list, func(a, b api.Run) int { return cmp.Or(b.Finished.Compare(a.Finished), cmp.Compare(a.Skill, b.Skill)) })
	return list, nil
}

// canSeeRun keeps one agent's runs from another, even of a shared skill: their
// output is that agent's data.
func (sk *Skill) canSeeRun(by Principal, run *run) bool {
	if by.oversees(sk.Name) {
		return true
	}
	v := sk.Version(run.Digest)
	isOwn := by.Role == api.Agent && by.Name == run.Agent || by.Role.IsPerson() && sk.holder.name == run.Agent && sk.holder.actsFor(by)
	return isOwn && v != nil && v.Level <= by.Ceiling
}

func (s *State) findRun(by Principal, name, id string) (*Skill, *run, error) {
	if err := s.Authorize(by, ReadSkills, Target{}); err != nil {
		return nil, nil, err
	}
	if sk := s.skills[name]; sk != nil {
		if run := sk.runs.find(id); run != nil && sk.canSeeRun(by, run) {
			return sk, run, nil
		}
	}
	return nil, nil, api.RefuseField(api.NotFound, "run", "%.80q has no recent run %.80q for %s", name, id, by.Name)
}

// describeRun adds what follows from the owner's decisions since the trigger.
func (sk *Skill) describeRun(run *run) api.Run {
	described := run.Run
	if described.BlockedHosts == nil {
		described.BlockedHosts = []string{}
	}
	if run.output != nil {
		described.OutputSize = run.output.Size
	}
	switch why := sk.stopReason(run); {
	case run.Status == api.RunRunning && why != "":
		described.Status, described.Detail = api.RunStopping, why
	case run.Status == api.RunWaiting && !sk.isCurrent(run):
		described.Status, described.Detail = api.RunSkipped, cmp.Or(why, "another version was approved")
	}
	if described.Status != api.RunSkipped {
		// The skipped run before it tells of those times.
		described.Skipped = 0
	}
	return described
}

const feedPageSize = 50

// FeedQuery asks for one page of the recent runs of all skills.
type FeedQuery struct {
	// Before is the Next of the page before, or 0 for the newest runs.
	Before uint64
	// Troubled leaves out all but the runs that went wrong.
	Troubled bool
}

// Feed is a page of runs, the latest trigger first. Next is 0 on the last page.
type Feed struct {
	Runs []api.Run
	Next uint64
}

// Feed lists the recent runs of every skill.
func (s *State) Feed(by Principal, q FeedQuery) (Feed, error) {
	if err := s.Authorize(by, ReadSkills, Target{}); err != nil {
		return Feed{}, err
	}
	latestFirst := func(a, b *run) int { return cmp.Compare(b.fired.position, a.fired.position) }
	p := page[*run]{size: feedPageSize, compare: latestFirst}
	if q.Before != 0 {
		p.after = new(&run{fired: logPoint{position: q.Before}})
	}
	for _, sk := range s.triggered {
		for _, r := range slices.Backward(sk.runs.recent) {
			if q.Troubled && !r.Troubled() || !sk.canSeeRun(by, r) {
				continue
			}
			if wanted := p.add(r); !wanted {
				break
			}
		}
	}
	var feed Feed
	newest, more := p.result()
	if more {
		feed.Next = newest[len(newest)-1].fired.position
	}
	for _, r := range newest {
		feed.Runs = append(feed.Runs, s.skills[r.Skill].describeRun(r))
	}
	return feed, nil
}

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
