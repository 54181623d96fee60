package notifier

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/google/uuid"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/bus/worker"
	"github.com/skillbus/skillbus/services/internal/config"
)

// Destination is a checked entry of the configuration. Only its sender holds
// the address and the secret.
type Destination struct {
	worker.OutboxSpec
	send sendFunc
	// listed are the events that the entry lists, if it does. It gets every one of them.
	listed []string
	// results is the highest level of skill whose output it gets, or nil for none.
	results *skill.Level
	// forPeople destinations get a summary in place of a burst.
	forPeople bool
	// wakes is the agent that the destination runs skills for, if any.
	wakes string
}

// sendFunc makes one attempt. Its error is safe to show.
type sendFunc func(context.Context, message) error

// Resolve checks the entries and reads the variables that they name.
func Resolve(entries []config.Destination, getenv func(string) string) ([]Destination, error) {
	var all []Destination
	var faults []error
	for i, entry := range entries {
		d, err := resolve(entry, getenv)
		if err != nil {
			faults = append(faults, fmt.Errorf("notify entry %d: %w", i+1, err))
		}
		if slices.ContainsFunc(all, func(other Destination) bool { return other.Name == d.Name }) {
			d.Name = fmt.Sprintf("%s (entry %d)", d.Name, i+1)
		}
		all = append(all, d)
	}
	return all, errors.Join(faults...)
}

func resolve(entry config.Destination, getenv func(string) string) (d Destination, err error) {
	d.ID, d.Type, d.AboutServer = entry.ID(), strings.ToLower(entry.Type), serverEvents
	if err := checkKeys(d.Type, entry); err != nil {
		return d, err
	}
	if d.Events, err = eventsOf(entry); err != nil {
		return d, err
	}
	if entry.Events != nil {
		d.listed = d.Events
	}
	if entry.Results != "" {
		level, err := skill.ParseLevel(entry.Results)
		if err != nil {
			return d, fmt.Errorf("results names the highest level of skill whose output is sent: %w", err)
		}
		d.results = &level
		if !slices.Contains(d.Events, "RunFinished") {
			d.Events = append(slices.Clip(d.Events), "RunFinished")
		}
	}
	address, err := addressOf(entry, getenv)
	if err != nil {
		return d, err
	}
	secret, err := config.Variable("secret_env", entry.SecretEnv, getenv)
	if err != nil {
		return d, err
	}
	d.Name = cmp.Or(entry.Name, d.Type+" "+cmp.Or(entry.Agent, strings.Join(entry.To, ", "), entry.URLEnv, address.Host))
	switch d.forPeople = true; d.Type {
	case "slack":
		d.send = slack(address)
	case "discord":
		d.send = discord(address)
	case "ntfy":
		d.send, err = ntfy(address, secret)
	case "email":
		d.send, err = email(address, secret, entry.From, entry.To)
	case "webhook":
		d.forPeople = false
		d.send, err = webhook(address, secret)
	case "triggerfish":
		d.forPeople, d.wakes, d.Events = false, entry.Agent, []string{"TriggerFired"}
		d.send, err = triggerfish(address, secret, entry.Agent)
	}
	return d, err
}

func addressOf(entry config.Destination, getenv func(string) string) (*url.URL, error) {
	if (entry.URL == "") == (entry.URLEnv == "") {
		return nil, errors.New("give either url, or url_env if the address is a secret")
	}
	hidden, err := config.Variable("url_env", entry.URLEnv, getenv)
	if err != nil {
		return nil, err
	}
	schemes := []string{"https", "http"}
	if strings.EqualFold(entry.Type, "email") {
		schemes = []string{"smtp", "smtps"}
	}
	// The parser's error would quote the address.
	address, err := url.Parse(cmp.Or(hidden, strings.TrimSpace(entry.URL)))
	if err != nil || address.Hostname() == "" || !slices.Contains(schemes, address.Scheme) {
		return nil, fmt.Errorf("%s must hold an address that starts with %s:// or %s://", cmp.Or(entry.URLEnv, "url"), schemes[0], schemes[1])
	}
	return address, nil
}

// Test sends a message that says it is a test.
func (d Destination) Test(ctx context.Context, publicURL string) error {
	return d.send(ctx, message{
		id: uuid.NewString(), title: "A test from skillbus", link: publicURL + "/",
		lines: []string{"This destination works. There is nothing to do."},
	})
}

func (d Destination) attributes() metric.MeasurementOption {
	return metric.WithAttributes(attribute.String("destination", d.Name), attribute.String("type", d.Type))
}

var (
	types = []string{"webhook", "slack", "discord", "ntfy", "email", "triggerfish"}
	// skillEvents are what a subscriber may read, and so what may be sent.
	skillEvents = []string{
		"SkillCreated", "SkillScanned", "OpinionRecorded", "SkillApproved", "SkillRejected", "SkillRevoked", "GrantPrepared", "GrantChanged",
		"SkillShared", "SkillUnshared", "SkillAssigned", "SkillErased", "TriggerFired", "RunStarted", "RunFinished",
		"SkillPublished", "SkillUnpublished", "SkillAdded", "SkillRemoved", "VoteCast", "VotesRejected",
		"DraftWithdrawn", "SkillDeletedUpstream", "SkillKept", "RunDismissed",
	}
	// serverEvents may be sent too, since they tell only of skills and their sources.
	serverEvents = []string{"UpdatesApproved", "SourceStalled"}
	// defaultEvents are narrowed further by Destination.wants.
	defaultEvents = []string{
		"SkillScanned", "OpinionRecorded", "VoteCast", "SkillApproved", "SkillRejected", "SkillRevoked", "RunFinished", "UpdatesApproved",
		"SkillDeletedUpstream", "SourceStalled",
	}
)

// checkKeys refuses a key that the entry's type would ignore.
func checkKeys(kind string, entry config.Destination) error {
	switch {
	case !slices.Contains(types, kind):
		return fmt.Errorf("type %q is not a kind of destination; use one of %s", entry.Type, strings.Join(types, ", "))
	case kind != "email" && (entry.From != "" || entry.To != nil):
		return errors.New("from and to are for the type email; remove them")
	case kind != "triggerfish" && entry.Agent != "":
		return errors.New("agent is for the type triggerfish; remove it")
	case kind == "triggerfish" && entry.Events != nil && !slices.Equal(entry.Events, config.List{"TriggerFired"}):
		return errors.New("a triggerfish destination gets its agent's triggers and nothing else; remove events")
	case kind == "triggerfish" && entry.Results != "":
		return errors.New("a triggerfish destination wakes an agent, and takes no output; remove results")
	case (kind == "slack" || kind == "discord") && entry.SecretEnv != "":
		return fmt.Errorf("a %s address is its own secret; name its variable in url_env, and remove secret_env", kind)
	}
	return nil
}

func eventsOf(entry config.Destination) ([]string, error) {
	if entry.Events == nil {
		return defaultEvents, nil
	}
	if len(entry.Events) == 0 {
		return nil, errors.New("events is empty, so nothing would be sent; list some, or remove the key for the default")
	}
	var names []string
	sendable := slices.Concat(skillEvents, serverEvents)
	for _, typed := range entry.Events {
		i := slices.IndexFunc(sendable, func(name string) bool { return strings.EqualFold(name, strings.TrimPrefix(typed, "dev.skillbus.")) })
		if i < 0 {
			return nil, fmt.Errorf("events: %q is not an event about a skill; list some of [%s]", typed, strings.Join(sendable, ", "))
		}
		names = append(names, sendable[i])
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}
