package pages

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/review"
)

type queuePage struct {
	lifecycle.ReviewQueue
	Query lifecycle.QueueQuery
	// Status is the tab, as it stands in the address.
	Status                            string
	Tabs                              []tab
	MayApprove, MayPublish, MaySubmit bool
	Agents                            []string
	// Total counts every skill, whatever the filters.
	Total        int
	MayAddSource bool
	Alerts       alerts
}

type tab struct {
	Status, Label string
	// Count leaves out the drafts that a rule will approve, which ByRule counts.
	Count, ByRule int
}

// newQueuePage reads the address. The list is as of now, unless that says otherwise.
func newQueuePage(v request) (page queuePage, err error) {
	page.Status = cmp.Or(strings.ToLower(v.param("status")), "pending")
	page.Query = lifecycle.QueueQuery{Commit: v.param("commit"), AsOf: v.position, Query: api.Query{
		Search: v.param("search"), Agent: v.param("agent"), After: v.param("after"),
		Category: strings.ToLower(strings.TrimSpace(v.param("category"))),
	}}
	if tag := strings.TrimSpace(v.param("tag")); tag != "" {
		page.Query.Search = strings.TrimSpace(page.Query.Search + " " + tagSearch(tag))
	}
	if asOf, err := strconv.ParseUint(v.param("as_of"), 10, 64); err == nil && asOf > 0 {
		page.Query.AsOf = min(asOf, v.position)
	}
	if page.Status != "all" {
		page.Query.Status, err = api.ParseStatus(page.Status)
	}
	return page, err
}

// tagSearch is the search that finds a tag.
func tagSearch(tag string) string {
	if strings.ContainsFunc(tag, unicode.IsSpace) {
		return `#"` + tag + `"`
	}
	return "#" + tag
}

// optionText spells out invisible characters where markup cannot mark them.
func optionText(text string) string {
	quoted := fmt.Sprintf("%.40q", text)
	return quoted[1 : len(quoted)-1]
}

func (s *site) queue(v request) error {
	page, err := newQueuePage(v)
	if err != nil {
		return err
	}
	queue, err := v.ReviewQueue(page.Query)
	if err != nil {
		return err
	}
	page.ReviewQueue, page.Total = queue, queue.Pending+queue.Approved+queue.Rejected
	page.MayPublish = v.may(lifecycle.Publish, lifecycle.Target{}) && page.Query.Status != api.Rejected && v.hasAudience()
	page.MayApprove, page.MaySubmit = v.may(lifecycle.Approve, lifecycle.Target{}), v.may(lifecycle.Submit, lifecycle.Target{})
	page.MayAddSource = v.may(lifecycle.ManageSources, lifecycle.Target{})
	page.Tabs = []tab{
		{"pending", "Waiting", queue.Pending - queue.ByRule, queue.ByRule}, {"approved", "Approved", queue.Approved, 0},
		{"rejected", "Rejected", queue.Rejected, 0}, {"all", "All", page.Total, 0},
	}
	if page.Agents, err = agents(v); err != nil {
		return err
	}
	if page.Alerts, err = s.alerts(v); err != nil {
		return err
	}
	return s.render(v, http.StatusOK, "queue", page)
}

// nextDraft goes on from a version to the next draft that the search finds, or to the
// queue if there is none.
func (s *site) nextDraft(v request) error {
	page, err := newQueuePage(v)
	if err != nil {
		return err
	}
	next, err := v.NextDraft(page.Query, api.Listed{Name: v.r.PathValue("name"), Digest: v.param("digest")})
	if err != nil {
		return err
	}
	if next.Name == "" {
		return v.redirect(page.With("status", "pending"))
	}
	return v.redirect(versionLink(next.Name, next.Digest))
}

// Groups has the drafts of each source's commit together, the group with the newest
// first. A search has its own order.
func (p queuePage) Groups() []review.Group[lifecycle.Queued] {
	if p.Query.Status != api.PendingApproval || p.Query.Search != "" {
		return []review.Group[lifecycle.Queued]{{Rows: p.Skills}}
	}
	groups := review.GroupByCommit(p.Skills, func(q lifecycle.Queued) api.Summary { return q.Summary })
	first := func(g review.Group[lifecycle.Queued]) int {
		return slices.IndexFunc(p.Skills, func(q lifecycle.Queued) bool { return q.Name == g.Rows[0].Name })
	}
	slices.SortFunc(groups, func(a, b review.Group[lifecycle.Queued]) int { return first(a) - first(b) })
	return groups
}

// MayDecide and MayTick say which bulk actions the tab offers.
func (p queuePage) MayDecide() bool {
	return p.MayApprove && (p.Query.Status == api.PendingApproval || p.Query.Status == "")
}

func (p queuePage) MayTick() bool { return p.MayDecide() || p.MayPublish }

func (queuePage) BatchSize() int { return api.MaxBulk }

const maxCategories = 200

// CategoryNames has the most common categories, and the chosen one, by name.
func (p queuePage) CategoryNames() []string {
	names := slices.Sorted(maps.Keys(p.Categories))
	slices.SortStableFunc(names, func(a, b string) int { return p.Categories[b] - p.Categories[a] })
	names = names[:min(len(names), maxCategories)]
	if chosen := p.Query.Category; chosen != "" && !slices.Contains(names, chosen) {
		names = append(names, chosen)
	}
	slices.Sort(names)
	return names
}

// With is the address of this list's first page as it is now, with parameters changed.
func (p queuePage) With(pairs ...string) string {
	q := p.Query
	filters := []string{"status", p.Status, "search", q.Search, "agent", q.Agent, "category", q.Category, "commit", q.Commit}
	return link("/", append(filters, pairs...)...)
}

// PageAfter is the address of a page of this very list, without what has arrived since.
func (p queuePage) PageAfter(cursor string) string {
	return p.With("as_of", strconv.FormatUint(p.Query.AsOf, 10), "after", cursor)
}

// List is the query of this page's address.
func (p queuePage) List() string { return strings.TrimPrefix(p.PageAfter(p.Query.After), "/?") }

func (p queuePage) Filtered() bool {
	return p.Query.Search+p.Query.Agent+p.Query.Category+p.Query.Commit+p.Query.After != ""
}
