package notifier

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/review"
)

// message is what one attempt sends.
type message struct {
	// id is the same on every attempt.
	id string
	// title holds no text of a skill's but its name. lines may, defanged.
	title string
	lines []string
	// output is what a run printed, with hidden characters spelt out.
	output string
	// link opens a page, and holds no credential.
	link string
	// about is one notice, many for a summary, or none for a test.
	about []notice
}

func (m message) body() string { return strings.Join(m.lines, "\n") }

func messageOf(n notice, publicURL string) message {
	m := message{id: n.ID, link: publicURL + "/skills/" + url.PathEscape(n.Subject), about: []notice{n}}
	m.title, m.lines = n.text()
	if v := n.version; v.Digest != "" {
		m.link += "?" + url.Values{"digest": {v.Digest}}.Encode()
		m.lines = append(m.lines, fmt.Sprintf("Version %d (%s), drafted by %s", v.Number, api.ShortDigest(v.Digest), v.Author))
	}
	switch data := n.Data.(type) {
	case *events.RunFinished:
		m.link = publicURL + "/skills/" + url.PathEscape(n.Subject) + "/runs/" + url.PathEscape(data.Run)
	case *events.UpdatesApproved:
		m.link = publicURL + "/?status=approved"
	case *events.SourceStalled:
		m.link = publicURL + "/" // The queue has the drafts, under a banner for a failing source.
	}
	return m
}

func (n notice) text() (title string, lines []string) {
	name := n.Subject
	switch data := n.Data.(type) {
	case *events.SkillCreated:
		return data.Author + " submitted " + name, manifestLines(data.Manifest)
	case *events.SkillScanned:
		return n.scanText(data)
	case *events.OpinionRecorded:
		// The model's words stay on the page, where they are shown beside the text.
		if data.Failed {
			return "The model gave no second opinion on " + name + ", which is flagged", nil
		}
		return "The second opinion on " + name + " has " + count(len(data.NewWarnings), "new warning"), nil
	case *events.SkillApproved:
		if len(data.Accepted) > 0 {
			lines = append(lines, "Accepted: "+count(len(data.Accepted), "warning"))
		}
		if data.Unconfined {
			lines = append(lines, "It runs unconfined, under the agent's own permissions.")
		}
		if data.Rule != nil {
			lines = append(lines, "No person decided: "+data.Rule.SetBy+" follows its source, and it asked for nothing new.")
		}
		if data.Rollback {
			lines = append(lines, "This is a rollback.")
		}
		return name + " was approved by " + deciders(data.By, data.With), slices.Concat(lines, n.exclusions(), quoted("Note", data.Note))
	case *events.UpdatesApproved:
		return digestText(data)
	case *events.SourceStalled:
		return stalledText(data, n.following)
	case *events.VoteCast:
		return n.voteText(data)
	case *events.VotesRejected:
		return "What was proposed for " + name + " was rejected by " + data.By, quoted("Reason", data.Reason)
	case *events.GrantChanged:
		lines = append(labelled("Added", listPermissions(data.Added)), labelled("Removed", listPermissions(data.Removed))...)
		return "The grant of " + name + " was changed by " + deciders(data.By, data.With), append(lines, quoted("Note", data.Note)...)
	case *events.SkillRejected:
		return name + " was rejected by " + data.By, quoted("Reason", data.Reason)
	case *events.SkillRevoked:
		return name + " was revoked by " + data.By, quoted("Reason", data.Reason)
	case *events.SkillErased:
		return "A version of " + name + " was erased by " + data.By, quoted("Reason", data.Reason)
	case *events.SkillShared:
		return name + " was shared by " + data.By, []string{"Every agent whose ceiling allows it gets it."}
	case *events.SkillUnshared:
		return name + " was unshared by " + data.By, []string{"Only its own agent gets it."}
	case *events.SkillAssigned:
		return name + " was assigned by " + data.By, labelled("Agent", data.Agent)
	case *events.SkillPublished:
		if data.Public {
			lines = append(lines, "Anyone may install it from the public index.")
		}
		return name + " was published by " + data.By, lines
	case *events.SkillUnpublished:
		return name + " was unpublished by " + data.By, []string{"The agents that added it lose it."}
	case *events.SkillAdded:
		return name + " was added by " + data.By, labelled("Agent", data.Agent)
	case *events.SkillRemoved:
		return name + " was removed by " + data.By, labelled("Agent", data.Agent)
	case *events.DraftWithdrawn:
		return "The draft of " + name + " was withdrawn by its source", labelled("Commit", api.ShortCommit(data.Commit))
	case *events.SkillDeletedUpstream:
		return name + " was deleted upstream", []string{"Agents have it until you revoke it. Revoke it, or keep it.", "Commit: " + api.ShortCommit(data.Commit)}
	case *events.RunDismissed:
		return "A troubled run of " + name + " was dismissed by " + data.By, nil
	case *events.SkillKept:
		return name + " was kept by " + data.By, []string{"It stays active although its source deleted it."}
	case *events.TriggerFired:
		return name + " is due", labelled("Agent", data.Agent)
	case *events.RunStarted:
		if !data.Sandboxed {
			lines = append(lines, notSandboxed)
		}
		return "A run of " + name + " started", append(lines, "Agent: "+data.Agent)
	case *events.RunFinished:
		return runText(name, data)
	}
	return name + ": " + n.Data.Name(), nil
}

func deciders(by, with string) string {
	if with == "" {
		return by
	}
	return with + " and " + by
}

func (n notice) voteText(vote *events.VoteCast) (title string, lines []string) {
	title = n.Subject
	if vote.Verb == string(api.ChangeGrant) {
		title = "A wider grant for " + n.Subject
	} else if vote.Rollback {
		title = "A rollback of " + n.Subject
	}
	lines = append(labelled("Approved by", vote.By), labelled("Grant", defang(n.grantEdits))...)
	if n.tooFew {
		lines = append(lines, review.TooFewApprovers)
	}
	return title + " waits for a second person", append(lines, quoted("Note", vote.Note)...)
}

func (n notice) scanText(scan *events.SkillScanned) (title string, lines []string) {
	var rules []string
	for _, f := range scan.Findings {
		if f.IsWarning() {
			rules = append(rules, f.Rule)
		}
	}
	switch warnings := count(len(rules), "warning"); {
	case scan.Rescan:
		title = "A rescan of " + n.Subject + " found " + count(len(scan.NewWarnings), "new warning")
	case n.version.Standing == api.Pending:
		title = n.Subject + " waits for approval, with " + warnings
	default:
		title = n.Subject + " was scanned, with " + warnings
	}
	lines = labelled("Warnings", listFirst(rules, defang))
	if n.following != nil && n.version.Standing == api.Pending {
		lines = append(lines, "Its source is followed. It "+review.Following(n.following, time.UTC)+".")
	}
	if n.version.AwaitsOpinion {
		lines = append(lines, "A second opinion is still to come.")
	}
	if waits := n.version.Standing == api.Pending; waits && n.tooFew {
		lines = append(lines, review.TooFewApprovers)
	} else if waits && n.needsTwo {
		lines = append(lines, "It needs two people's approval.")
	}
	return title, slices.Concat(lines, newsLines(n.news), n.exclusions(), manifestLines(n.version.Manifest))
}

func (n notice) exclusions() []string {
	return review.Exclusions(n.excluded, n.version.Manifest.Ceiling)
}

// newsLines gives hosts a line of their own, where they stay legible.
func newsLines(news *api.News) []string {
	if news == nil {
		return nil
	}
	rest := *news
	rest.Domains, rest.HostsSeen = nil, nil
	hosts := listFirst(slices.Concat(news.HostsSeen, news.Domains), defangHost)
	return append(labelled("New hosts", hosts), labelled("New", listFirst(review.NewsInWords(&rest), defang))...)
}

func listPermissions(permissions []events.Permission) string {
	texts := make([]string, len(permissions))
	for i, p := range permissions {
		texts[i] = p.String()
	}
	return listFirst(texts, defangHost)
}

// manifestLines says what a version asks for. The description comes last, since a long
// message loses its end.
func manifestLines(m events.Manifest) []string {
	var crons []string
	for _, trigger := range m.Triggers {
		crons = append(crons, strings.TrimSpace(trigger.Cron+" "+trigger.Timezone))
	}
	return []string{
		"Ceiling: " + m.Ceiling,
		"Tools: " + cmp.Or(listFirst(m.Tools, defang), "none"),
		"Domains: " + cmp.Or(listFirst(m.Domains, defangHost), "none"),
		"Triggers: " + cmp.Or(listFirst(crons, inWords), "none"),
		"It says of itself: " + defang(m.Description),
	}
}

func inWords(cron string) string { return defang(review.InWords(cron)) }

func labelled(label, value string) []string {
	if value == "" {
		return nil
	}
	return []string{label + ": " + value}
}

// quoted is labelled for what a person wrote. Each further line is set off by a bar, so
// that none can pose as the message's own.
func quoted(label, text string) []string {
	lines := skill.Lines(truncate(strings.TrimSpace(text), maxText))
	quote := labelled(label, defang(lines[0]))
	for _, line := range lines[1:] {
		if line = defang(line); line != "" {
			quote = append(quote, "| "+line)
		}
	}
	return quote
}
