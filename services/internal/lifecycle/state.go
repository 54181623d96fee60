package lifecycle

import (
	"fmt"

	"github.com/skillbus/skillbus/events"
)

// Record is an event as the log holds it.
type Record struct {
	events.Event
	// SecretHash belongs to the token, code or session that the event issues.
	SecretHash string
	// KnownLosses is State.Losses of the skill when the event was appended.
	KnownLosses int
}

// State is all that the log says. Only the Apply methods change it.
type State struct {
	position uint64
	heads    map[string]Head

	skills map[string]*Skill
	// byBareName lists the skills that have a scope, by their bare names.
	byBareName map[string][]*Skill
	// byScope lists the same skills by their scopes.
	byScope map[string][]*Skill
	// sources is by scope, and keeps those that were removed.
	sources  map[string]*Source
	index    skillIndex
	scans    scans
	opinions opinions
	erasures erasures
	// triggered holds the skills that have runs, and troubled those whose last run
	// went wrong.
	triggered, troubled map[string]*Skill
	// unclaimed holds, by agent, the skills whose latest trigger nobody has claimed. Some
	// can no longer be.
	unclaimed map[string]map[*Skill]struct{}
	// withProposals holds the names of the skills that may have a Proposal.
	withProposals map[string]bool
	// deliveryPositions holds, for each topic, the last event that may have changed
	// a delivery that depends on it. touched are the last message's topics.
	deliveryPositions map[Topic]uint64
	touched           []Topic
	// ruleApprovals are the approvals by rule that wait for a digest, oldest first.
	ruleApprovals []ruleApproval

	activity    activityIndex
	accounts    accounts
	credentials credentials
	signIn      events.SignInConfigured
	settings    settings
	hold        hold
	damages     map[string]*damage
}

// Head is the last event about a skill or the server. The next append is
// conditional on its Position.
type Head struct {
	Position uint64
	Revision int
}

// Next is the revision of an event that follows h.
func (h Head) Next(data events.Data) int {
	if events.Trimmable(data) {
		return h.Revision
	}
	return h.Revision + 1
}

// NewState returns the state of an empty log.
func NewState() *State {
	return &State{
		heads:         map[string]Head{},
		skills:        map[string]*Skill{},
		byBareName:    map[string][]*Skill{},
		byScope:       map[string][]*Skill{},
		sources:       map[string]*Source{},
		index:         skillIndex{},
		scans:         scans{due: map[string]int{}},
		opinions:      opinions{answers: map[string]uint64{}},
		erasures:      erasures{skills: map[string]bool{}},
		triggered:     map[string]*Skill{},
		withProposals: map[string]bool{},
		unclaimed:     map[string]map[*Skill]struct{}{},
		troubled:      map[string]*Skill{},
		accounts:      accounts{byName: map[string]*account{}, byNameAndRole: map[nameAndRole]*account{}, byIdentity: map[Identity]*account{}},
		credentials:   credentials{byID: map[string]*token{}, tokenIDs: map[string]string{}, sessions: map[string]expiringSecret{}},
		damages:       map[string]*damage{},

		deliveryPositions: map[Topic]uint64{},
	}
}

// Position is that of the last message folded.
func (s *State) Position() uint64 { return s.position }

// Head returns the last event about a skill, or about events.Server.
func (s *State) Head(about string) Head { return s.heads[about] }

// Apply folds one event in. An event that does not follow from those before it
// is damage, and is never read as a different state.
func (s *State) Apply(r Record) {
	last := s.heads[r.Subject]
	s.advance(r.Subject, Head{r.Position, r.Revision})
	s.indexActivity(r.Event)
	var fault error
	if r.Subject == events.Server {
		s.applyToServer(r)
	} else if err := s.applyToSkill(r.Event); err != nil {
		fault = fmt.Errorf("the event at position %d %w", r.Position, err)
	}
	s.checkRevision(r, last, fault)
}

// ApplyUnreadable folds in a message that is no event. It might have been a
// revocation, so it is damage too.
func (s *State) ApplyUnreadable(position uint64, about string) {
	s.advance(about, Head{position, s.heads[about].Revision})
	s.damage(about, fmt.Errorf("the message at position %d cannot be read", position))
}

// ApplyMissing folds in that the log holds nothing more up to a position.
func (s *State) ApplyMissing(through uint64) {
	s.touched = append(s.touched[:0], AnyEvent, wholeGate)
	if through > s.position {
		s.hold.addGap(events.Span{First: s.position + 1, Last: through})
		s.position = through
	}
}

func (s *State) advance(about string, head Head) {
	s.touched = append(s.touched[:0], AnyEvent, About(about))
	if head.Position > s.position+1 {
		s.touch(wholeGate)
		s.hold.addGap(events.Span{First: s.position + 1, Last: head.Position - 1})
	}
	s.position = head.Position
	s.heads[about] = head
}
