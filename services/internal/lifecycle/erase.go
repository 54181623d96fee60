package lifecycle

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
)

// PlanErasure says which versions an erasure covers and which it leaves. It refuses
// unless by may erase every one of them.
func (s *State) PlanErasure(by Principal, name, digest string) (api.ErasureReport, error) {
	report := api.ErasureReport{Name: name, Remaining: []api.NamedVersion{}}
	if err := s.Authorize(by, Erase, Target{}); err != nil {
		return report, err
	}
	sk, named, err := s.find(by, name, digest)
	if err != nil {
		return report, err
	}
	covered := map[string]bool{}
	for _, v := range sk.Versions {
		if digest != "" && v != named {
			continue
		}
		if err := s.checkErasable(by, sk, v); err != nil {
			return report, err
		}
		covered[v.Digest], report.Erased = true, append(report.Erased, sk.namedVersion(v))
	}
	// Other skills can have the same digests, since a digest covers only the bare name.
	_, bare := skill.SplitName(name)
	for _, other := range s.withBareName(bare) {
		for _, v := range other.Versions {
			sibling, sameFiles := other == sk && !covered[v.Digest], other != sk && covered[v.Digest]
			if (sibling || sameFiles) && !v.isErased() {
				report.Remaining = append(report.Remaining, other.namedVersion(v))
			}
		}
	}
	return report, nil
}

func (sk *Skill) namedVersion(v *Version) api.NamedVersion {
	return api.NamedVersion{Name: sk.Name, Number: v.Number, Digest: v.Digest, Standing: v.Standing}
}

// Erase ends a version for good. No later event about it holds text, and the store
// then destroys those that do.
func (s *State) Erase(by Principal, name string, e api.Erasure) (events.Data, error) {
	sk, err := s.authorizedSkill(by, Erase, name, e.Digest)
	if err != nil {
		return nil, err
	}
	v := sk.Version(e.Digest)
	if v == nil {
		return nil, refuseNoVersion(name, e.Digest)
	}
	if err := s.checkErasable(by, sk, v); err != nil {
		return nil, err
	}
	if strings.TrimSpace(e.Reason) == "" || len(e.Reason) > maxReason {
		return nil, api.RefuseField(api.Invalid, "reason", "give a reason of at most %d bytes, which stays on record", maxReason)
	}
	if v.isErased() {
		return nil, nil
	}
	return &events.SkillErased{Digest: v.Digest, By: by.Name, Reason: e.Reason}, nil
}

func (s *State) checkErasable(by Principal, sk *Skill, v *Version) error {
	if err := s.Authorize(by, Erase, Target{Skill: sk.Name, Digest: v.Digest}); err != nil {
		return err
	}
	if v == sk.Active {
		return api.Refuse(api.Conflict, "%s %s is active, so nothing was erased; revoke it first, or approve another version",
			sk.Name, api.ShortDigest(v.Digest))
	}
	return nil
}

// isErased is false of a nil v.
func (v *Version) isErased() bool { return v != nil && v.Standing == api.Erased }

func refuseErased(code api.Code, name, digest string) error {
	return api.RefuseField(code, api.ErasedField, "%s %s was erased, and cannot be read, decided on or submitted again",
		name, api.ShortDigest(digest))
}

// checkNotErased keeps erased files from coming back, in whichever scope.
func (s *State) checkNotErased(d Draft) error {
	for _, sk := range s.withBareName(d.Manifest.Name) {
		if sk.Version(d.Digest).isErased() {
			return api.RefuseField(api.Conflict, api.ErasedField,
				"an owner erased these files of %s (%s), so they are not taken again; remove what must not be stored, and submit the rest",
				d.Manifest.Name, api.ShortDigest(d.Digest))
		}
	}
	return nil
}

// withoutErasedText empties the ending of a run whose version was erased meanwhile.
func (sk *Skill) withoutErasedText(finished *events.RunFinished) *events.RunFinished {
	if sk.Version(finished.Digest).isErased() {
		finished.Detail, finished.Output, finished.Repeat = "", nil, false
		finished.Reach, finished.BlockedPorts = events.Reach{}, nil
	}
	return finished
}

// erased folds in the decision. The text leaves the state with the tombstone that
// follows, when the process folds the log again.
func (s *State) erased(sk *Skill, e events.Event, erasure *events.SkillErased) error {
	v := sk.Version(erasure.Digest)
	if v == nil {
		return errNoVersion
	}
	if v == sk.Active {
		return errors.New("erases the active version")
	}
	waited := v.Standing == api.Pending
	v.setStanding(api.Erased)
	sk.overruled = true
	sk.endVotes(func(cast *vote) bool { return cast.Digest == v.Digest })
	if v.opinion != nil && s.opinions.answers[v.Digest] == v.opinion.position {
		delete(s.opinions.answers, v.Digest)
	}
	v.Reason, v.Rollback, v.AwaitsOpinion = erasure.Reason, false, false
	v.Scan, v.Warnings, v.observed, v.opinion = "", nil, nothingObserved, nil
	for _, run := range sk.runs.recent {
		if run.Digest == v.Digest {
			run.output = nil
		}
	}
	s.erasures.skills[sk.Name], s.erasures.last = true, e.Position
	summary := EventSummary{By: erasure.By, Comment: erasure.Reason}
	if waited {
		// To agents and their folders, a draft that is erased was rejected.
		s.decided(sk, e, api.Reject, events.Decision{ID: e.ID, Digest: v.Digest, By: erasure.By}, summary)
		return nil
	}
	v.leaveBacklog()
	sk.addHistory(e, v.Digest, summary)
	return nil
}

// erasures knows which skills have an erased version.
type erasures struct {
	skills map[string]bool
	// last is the position of the latest SkillErased or tombstone.
	last uint64
}

// WithErasures names the skills that have an erased version, in order.
func (s *State) WithErasures() []string { return slices.Sorted(maps.Keys(s.erasures.skills)) }

// ErasedDigests lists a skill's erased versions.
func (s *State) ErasedDigests(name string) (digests []string) {
	if sk := s.skills[name]; sk != nil {
		for _, v := range sk.Versions {
			if v.isErased() {
				digests = append(digests, v.Digest)
			}
		}
	}
	return digests
}

// LastErasure is the position of the latest SkillErased or tombstone, or 0.
func (s *State) LastErasure() uint64 { return s.erasures.last }

// IsErased reports whether an event is about an erased version. A source's draft that
// was overtaken never became a version, so it goes with any erasure in its skill.
func (s *State) IsErased(e events.Event) bool {
	v := s.skills[e.Subject].VersionOf(e.Data)
	if created, ok := e.Data.(*events.SkillCreated); ok && v == nil {
		return created.Origin != nil && s.erasures.skills[e.Subject]
	}
	return v.isErased()
}
