package lifecycle

import (
	"slices"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
)

// opinionRetryDelays are the waits after each failure. After the last, only a
// rescan or other settings ask again.
var opinionRetryDelays = [...]time.Duration{5 * time.Second, 30 * time.Second, 5 * time.Minute, time.Hour, 6 * time.Hour}

// opinions knows which model is asked, and what has been answered.
type opinions struct {
	// model is "" while none is asked.
	model string
	// answers has the position of the answer about each digest, in whichever skill.
	answers map[string]uint64
}

// opinion is a version's latest OpinionRecorded.
type opinion struct {
	position uint64
	time     time.Time
	model    string
	// failures counts this model's, and is 0 once it has answered.
	failures int
	warnings []events.Warning
	findings []string
}

func (v *Version) hasAnswer() bool { return v.opinion != nil && v.opinion.failures == 0 }

// ConfigureOpinion puts a model in force, or none for "". Only a scanner whose
// rules are in force may, so that the two settings come from the same one.
func (s *State) ConfigureOpinion(rules, model string) (events.Data, error) {
	if rules != s.scans.rules || model == s.opinions.model {
		return nil, nil
	}
	return &events.OpinionConfigured{Model: model}, nil
}

// OpinionModel is the digest of the model in force, or "".
func (s *State) OpinionModel() string { return s.opinions.model }

func (s *State) opinionConfigured(configured *events.OpinionConfigured) {
	s.opinions.model = configured.Model
	for _, sk := range s.skills {
		s.markAwaitedOpinions(sk)
	}
}

// markAwaitedOpinions spares the active version, so that turning the model on
// sends it nothing that is already approved.
func (s *State) markAwaitedOpinions(sk *Skill) {
	for _, v := range sk.Versions {
		v.AwaitsOpinion = s.opinions.model != "" && v.opinion == nil && v != sk.Active && !v.isErased()
	}
}

// opinionDueAt says when the model is next to be asked about a live version.
func (s *State) opinionDueAt(v *Version) (at time.Time, due bool) {
	switch o := v.opinion; {
	case s.opinions.model == "" || v.hasAnswer():
		return at, false
	case o == nil:
		return at, v.AwaitsOpinion && v.ScanPosition != 0
	case o.model != s.opinions.model:
		return at, true
	case o.failures <= len(opinionRetryDelays):
		return o.time.Add(opinionRetryDelays[o.failures-1]), true
	}
	return at, false
}

// OpinionsDue returns the versions of a skill that the model is to read now, and
// the time of the next retry after that, if there is one.
func (s *State) OpinionsDue(name string, now time.Time) (due []ScanTask, next time.Time) {
	sk := s.skills[name]
	if sk == nil {
		return nil, next
	}
	for v := range sk.liveVersions {
		switch at, ok := s.opinionDueAt(v); {
		case !ok:
		case !at.After(now):
			task := sk.scanTask(v)
			task.Rescan = v.opinion != nil
			due = append(due, task)
		case next.IsZero() || at.Before(next):
			next = at
		}
	}
	return due, next
}

// AwaitingOpinions names the skills that have OpinionsDue, now or later.
func (s *State) AwaitingOpinions() (names []string) {
	if s.opinions.model == "" {
		return nil
	}
	for name := range s.skills {
		if due, next := s.OpinionsDue(name, time.Time{}); len(due) > 0 || !next.IsZero() {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// ToAskAgain returns the pending and active versions of a skill that the model has
// not answered about.
func (s *State) ToAskAgain(by Principal, name string) (tasks []ScanTask, err error) {
	sk, err := s.authorizedSkill(by, Rescan, name, "")
	if err != nil || s.opinions.model == "" {
		return nil, err
	}
	for v := range sk.liveVersions {
		if !v.hasAnswer() {
			tasks = append(tasks, sk.scanTask(v))
		}
	}
	return tasks, nil
}

// KnownOpinion returns the position of an answer about these files, in any skill,
// or else of this version's last failure, or else 0.
func (s *State) KnownOpinion(name, digest string) uint64 {
	if position, answered := s.opinions.answers[digest]; answered {
		return position
	}
	if v := s.skills[name].Version(digest); v != nil && v.opinion != nil {
		return v.opinion.position
	}
	return 0
}

// RecordOpinion records an answer or a failure, unless the version has an answer:
// that stands for good, so asking again cannot remove a warning. It leaves every
// decision standing.
func (s *State) RecordOpinion(name string, o events.OpinionRecorded) (events.Data, error) {
	v := s.skills[name].Version(o.Digest)
	if v == nil || v.isErased() || v.hasAnswer() || o.Model != s.opinions.model {
		return nil, nil
	}
	o.NewWarnings = v.newWarnings(o.Findings)
	return &o, nil
}

func (s *State) opinionRecorded(sk *Skill, e events.Event, recorded *events.OpinionRecorded) error {
	v := sk.Version(recorded.Digest)
	if v == nil {
		return errNoVersion
	}
	earlier := v.opinion
	o := &opinion{position: e.Position, time: e.Time, model: recorded.Model, warnings: warningsIn(recorded.Findings)}
	for _, f := range recorded.Findings {
		o.findings = append(o.findings, f.ID)
	}
	if recorded.Failed {
		o.failures = 1
		if earlier != nil && earlier.model == o.model {
			o.failures += earlier.failures
		}
	} else {
		s.opinions.answers[v.Digest] = e.Position
	}
	sk.addHistory(e, v.Digest, EventSummary{Warnings: len(o.warnings), OpinionFailed: recorded.Failed})
	v.opinion = o
	// Without a scan, the next one adds the opinion. A failure that repeats shows an
	// owner nothing new, and so makes no decision stale.
	if v.Scan == "" || earlier != nil && slices.Equal(earlier.findings, o.findings) && slices.Equal(earlier.warnings, o.warnings) {
		return nil
	}
	if earlier != nil {
		v.Warnings = slices.Clone(v.Warnings[:len(v.Warnings)-len(earlier.warnings)])
		v.observed = v.observed.withFindings(v.observed.findings[:len(v.observed.findings)-len(earlier.findings)])
	}
	v.Scan = e.ID
	v.addOpinion()
	return nil
}

// addOpinion puts the opinion's findings after the scan's.
func (v *Version) addOpinion() {
	if v.opinion != nil {
		v.Warnings = slices.Concat(v.Warnings, v.opinion.warnings)
		v.observed = v.observed.withFindings(slices.Concat(v.observed.findings, v.opinion.findings))
	}
}

func refuseAwaitingOpinion(sk *Skill, v *Version) error {
	return api.Refuse(api.Conflict, "%s %s waits for the model's second opinion; review it again once the model has answered or failed",
		sk.Name, api.ShortDigest(v.Digest))
}
