package pages

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/skillbus/skillbus/pkg/api"
)

// A version's page has this many of the newest versions and lines of history. The
// history page has the rest.
const recentShown, historyPageSize = 30, 200

// pastView is the part of a skill's past that a page lists, newest first.
type pastView struct {
	Entries  []api.Entry
	Versions []api.Version
	// OlderEntries and OlderVersions count those that come before.
	OlderEntries, OlderVersions int
	numbers                     map[string]int
}

// Number is that of the version with this digest.
func (p pastView) Number(digest string) int { return p.numbers[digest] }

func newPastView(d api.Detail, skip, limit int) pastView {
	past := pastView{numbers: make(map[string]int, len(d.Versions))}
	for _, version := range d.Versions {
		past.numbers[version.Digest] = version.Number
	}
	past.Entries, past.OlderEntries = newestFirst(d.History, skip, limit)
	past.Versions, past.OlderVersions = newestFirst(d.Versions, skip, limit)
	return past
}

// newestFirst returns up to limit items after the newest skip, and how many are older still.
func newestFirst[T any](all []T, skip, limit int) (items []T, older int) {
	end := max(len(all)-skip, 0)
	older = max(end-limit, 0)
	items = slices.Clone(all[older:end])
	slices.Reverse(items)
	return items, older
}

type historyPage struct {
	api.Detail
	Past  pastView
	Pager pager
	// Show is "versions" for those, and otherwise empty for the events.
	Show string
}

func (s *site) history(v request) error {
	name, err := v.Resolve(v.r.PathValue("name"))
	if err != nil {
		return err
	}
	var page historyPage
	if page.Detail, err = v.Detail(name, ""); err != nil {
		return err
	}
	total := len(page.History)
	if v.param("show") == "versions" {
		page.Show, total = "versions", len(page.Versions)
	}
	page.Pager = newPager(v, historyPageSize, total)
	page.Past = newPastView(page.Detail, page.Pager.Skip, historyPageSize)
	return s.render(v, http.StatusOK, "past", page)
}

// PageLink is the address of another page of this list.
func (p historyPage) PageLink(number string) string {
	return link(skillPath(p.Name)+"/history", "show", p.Show, "page", number)
}

// eventLabels words the events whose names do not read as a line of history.
var eventLabels = map[string]string{
	"SkillCreated":         "Submitted",
	"OpinionRecorded":      "Got a second opinion on",
	"GrantChanged":         "Changed the grant of",
	"VoteCast":             "Gave one of two approvals to",
	"VotesRejected":        "Rejected what was proposed for",
	"DraftWithdrawn":       "Its source withdrew",
	"SkillDeletedUpstream": "Its source deleted",
	"SourceRemoved":        "Its source was removed, which withdrew",
}

func eventLabel(event string) string {
	return cmp.Or(eventLabels[event], strings.TrimPrefix(event, "Skill"))
}
