package pages

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/review"
)

type queuePage struct {
	Query api.Query
	// Status is the tab, as it stands in the address.
	Status                string
	Tabs                  []tab
	Rows                  []lifecycle.Queued
	AnySelectable         bool
	MayApprove, MaySubmit bool
	Next                  string
	Agents                []string
	// Total counts every skill, whatever the filters.
	Total        int
	MayAddSource bool
	Alerts       alerts
}

type tab struct {
	Status, Label string
	Count         int
}

func (s *site) queue(v request) (err error) {
	page := queuePage{Status: cmp.Or(strings.ToLower(v.param("status")), "pending"), Query: api.Query{
		Search: v.param("search"), Agent: v.param("agent"), After: v.param("after"),
		Category: strings.TrimSpace(v.param("category")), Tag: strings.TrimSpace(v.param("tag")),
	}}
	if page.Status != "all" {
		if page.Query.Status, err = api.ParseStatus(page.Status); err != nil {
			return err
		}
	}
	queue, err := v.ReviewQueue(page.Query)
	if err != nil {
		return err
	}
	page.Rows, page.Next, page.Total = queue.Skills, queue.Next, queue.Pending+queue.Approved+queue.Rejected
	page.MayApprove, page.MaySubmit = v.may(lifecycle.Approve, lifecycle.Target{}), v.may(lifecycle.Submit, lifecycle.Target{})
	page.MayAddSource = v.may(lifecycle.ManageSources, lifecycle.Target{})
	page.Tabs = []tab{
		{"pending", "Waiting", queue.Pending}, {"approved", "Approved", queue.Approved},
		{"rejected", "Rejected", queue.Rejected}, {"all", "All", page.Total},
	}
	page.AnySelectable = slices.ContainsFunc(page.Rows, func(q lifecycle.Queued) bool { return q.Bulk })
	if page.Agents, err = agents(v); err != nil {
		return err
	}
	if page.Alerts, err = s.alerts(v); err != nil {
		return err
	}
	return s.render(v, http.StatusOK, "queue", page)
}

// Groups has the drafts of each source's commit together.
func (p queuePage) Groups() []review.Group[lifecycle.Queued] {
	if p.Query.Status != api.PendingApproval {
		return []review.Group[lifecycle.Queued]{{Rows: p.Rows}}
	}
	return review.GroupByCommit(p.Rows, func(q lifecycle.Queued) api.Summary { return q.Summary })
}

// With is the address of this list with one parameter changed.
func (p queuePage) With(key, value string) string {
	pairs := []string{"status", p.Status, "search", p.Query.Search, "agent", p.Query.Agent, "category", p.Query.Category, "tag", p.Query.Tag}
	return link("/", append(pairs, key, value)...)
}

func (p queuePage) Filtered() bool {
	return p.Query.Search+p.Query.Agent+p.Query.Category+p.Query.Tag+p.Query.After != ""
}

// live answers, when it changes or after a while, with the log's position or
// the revision of one skill.
func (s *site) live(v request) error {
	seen, _ := strconv.ParseUint(v.param("seen"), 10, 64) // A bad value gives 0, which matches no stamp.
	now, err := v.NextStamp(v.r.Context(), v.param("skill"), seen)
	if err != nil {
		return err
	}
	v.w.Header().Set("Skillbus-Stamp", strconv.FormatUint(now, 10))
	v.w.WriteHeader(http.StatusNoContent)
	return nil
}

const (
	maxRunAlerts = 20
	// A slow notifier must not hold up the queue's page.
	destinationsTimeout = 2 * time.Second
)

// alerts is what the front page tells besides the queue.
type alerts struct {
	Damaged      []string
	Deleted      []api.Summary
	Runs         []listedRun
	Proposals    []lifecycle.Proposal
	MoreRuns     int
	Destinations []api.Destination
	// DestinationsErr says why Destinations could not be read.
	DestinationsErr error
}

func (s *site) alerts(v request) (t alerts, err error) {
	t.Deleted = v.DeletedUpstream()
	t.Damaged, t.Proposals = v.Damaged(), v.Proposals()
	runs, err := v.TroubledRuns()
	if err != nil {
		return t, err
	}
	t.Runs = v.listRuns(runs[:min(len(runs), maxRunAlerts)]...)
	t.MoreRuns = len(runs) - len(t.Runs)
	if !v.may(lifecycle.Inspect, lifecycle.Target{}) {
		return t, nil
	}
	ctx, cancel := context.WithTimeout(v.r.Context(), destinationsTimeout)
	defer cancel()
	t.Destinations, t.DestinationsErr = v.Destinations(ctx)
	t.Destinations = slices.DeleteFunc(t.Destinations, func(d api.Destination) bool { return !d.Failing && d.SetAside == 0 })
	return t, nil
}

// problems is the part of every page that changes without an event.
func (s *site) problems(v request) error { return s.render(v, http.StatusOK, "problems", nil) }
