package lifecycle

import (
	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
)

// Topic is something that a held request can wait on. Folding an event touches
// the topics that it concerns, and only the requests on those look again.
type Topic struct {
	kind topicKind
	name string
}

type topicKind uint8

const (
	anyEventTopic topicKind = iota
	gateTopic
	subjectTopic
	principalTopic
	sharedTopic
	allSkillsTopic
)

var (
	// AnyEvent is touched by every event.
	AnyEvent = Topic{kind: anyEventTopic}
	// wholeGate is touched by what concerns everyone: a hold, or a setting.
	wholeGate = Topic{kind: gateTopic}
	// allSkills is the delivery of whoever is not an agent, and so gets every skill.
	allSkills = Topic{kind: allSkillsTopic}
)

// About is touched by every event about a skill, or about events.Server.
func About(subject string) Topic { return Topic{subjectTopic, subject} }

// topicOf is touched by an agent's token, delivery and triggers.
func topicOf(principalID string) Topic { return Topic{principalTopic, principalID} }

// sharedWith is the shared skills that the agents with one ceiling can see.
func sharedWith(ceiling skill.Level) Topic { return Topic{sharedTopic, ceiling.String()} }

// Topics lists what may end p's credential, or offer it a run.
func (p Principal) Topics() []Topic {
	if p.Role == api.Agent {
		return []Topic{wholeGate, topicOf(p.ID)}
	}
	return []Topic{wholeGate, About(events.Server)}
}

// DeliveryTopic is what may change p's delivery, besides its Topics.
func (p Principal) DeliveryTopic() Topic {
	if p.Role == api.Agent {
		return sharedWith(p.Ceiling)
	}
	return allSkills
}

// Touched lists the topics of the last message folded. The next one reuses the slice.
func (s *State) Touched() []Topic { return s.touched }

func (s *State) touch(topics ...Topic) { s.touched = append(s.touched, topics...) }

// deliveryChangedAt moves the tag of every delivery that depends on a topic.
func (s *State) deliveryChangedAt(topic Topic) {
	s.deliveryPositions[topic] = s.position
	s.touch(topic)
}

// deliveryChangedFor declares that the event being folded may change what one
// agent receives.
func (s *State) deliveryChangedFor(a *account) { s.deliveryChangedAt(topicOf(a.id)) }

// deliveryChanged declares that the event being folded may change a skill's part
// in the delivery of whoever has it now. A fold that takes it from someone calls
// this first, and one that gives it calls this afterwards.
func (s *State) deliveryChanged(sk *Skill) {
	s.deliveryChangedAt(allSkills)
	s.deliveryChangedFor(sk.holder)
	for _, agent := range sk.adders() {
		s.deliveryChangedFor(agent)
	}
	if !sk.Shared {
		return
	}
	lowest := skill.Restricted
	for _, v := range sk.Versions {
		lowest = min(lowest, v.Level)
	}
	for ceiling := lowest; ceiling <= skill.Restricted; ceiling++ {
		s.deliveryChangedAt(sharedWith(ceiling))
	}
}

// draftChanged follows a draft that comes or goes. That changes a delivered skill's status,
// and whether a refused one counts as withdrawn.
func (s *State) draftChanged(sk *Skill) {
	if len(sk.decisions) > 0 {
		s.deliveryChanged(sk)
	}
}

// touchForServer declares whom an event about the server concerns. It runs before
// the event is folded, while a name still means the holder of the token that ends.
func (s *State) touchForServer(data events.Data) {
	switch data := data.(type) {
	case *events.TokenCreated:
		s.touchAgent(s.accounts.byName[data.Token])
		s.touchDependents(s.accounts.byName[data.Token])
		if role := api.Role(data.Role); role == api.Agent {
			s.touchAgent(s.accounts.byNameAndRole[nameAndRole{data.Token, role}])
		}
	case *events.AgentConnected:
		s.touchForServer(&data.TokenCreated)
	case *events.TokenRevoked:
		s.touchAgent(s.accounts.byName[data.Token])
		s.touchDependents(s.accounts.byName[data.Token])
	case *events.PersonSuspended:
		s.touchDependents(s.accounts.byName[data.Person])
	case *events.CeilingConfigured, *events.LogRestored, *events.GateResumed:
		s.deliveryChangedAt(wholeGate)
	case *events.ScheduleConfigured:
		s.touch(wholeGate) // Quiet hours may have ended.
	}
}

// touchAgent follows a change to a's token, whose ceiling is also that of its
// unconfined skills.
func (s *State) touchAgent(a *account) {
	if a != nil && a.role == api.Agent {
		s.deliveryChangedFor(a)
		s.deliveryChangedAt(allSkills)
	}
}

// touchRunner follows every event about a skill, since any may let a run start.
func (s *State) touchRunner(sk *Skill) {
	if sk.claimable() != nil {
		s.touch(topicOf(sk.holder.id))
	}
}

// touchDependents follows a change to a person's rights, which are also their agents'.
func (s *State) touchDependents(person *account) {
	if person == nil || person.role == api.Agent {
		return
	}
	for _, a := range s.accounts.byName {
		if a.sponsor() != nil && a.descendsFrom(person) {
			s.touchAgent(a)
		}
	}
}
