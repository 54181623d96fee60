package pages

import (
	"html/template"
	"net/http"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/policy"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/review"
)

// The feed shows this much of each run's output.
const previewLines, previewBytes = 12, 1200

type listedRun struct {
	api.Run
	// Readable says that the viewer's ceiling lets them read its output.
	Readable               bool
	MayTrigger, MayDismiss bool
}

func (v request) listRuns(runs ...api.Run) (listed []listedRun) {
	for _, run := range runs {
		listed = append(listed, listedRun{
			Run:        run,
			Readable:   v.may(lifecycle.ReadRunOutput, lifecycle.Target{Skill: run.Skill, Digest: run.Digest}),
			MayTrigger: v.may(lifecycle.Trigger, lifecycle.Target{Skill: run.Skill}),
			MayDismiss: v.may(lifecycle.Dismiss, lifecycle.Target{Skill: run.Skill, Digest: run.Digest}),
		})
	}
	return listed
}

type feedPage struct {
	lifecycle.FeedQuery
	Runs []listedRun
	// Newest and Older are the addresses of those pages, if they are others.
	Newest, Older string
}

func (s *site) feed(v request) error {
	page := feedPage{FeedQuery: lifecycle.FeedQuery{Troubled: v.param("show") == "troubled"}}
	page.Before, _ = strconv.ParseUint(v.param("before"), 10, 64) // A bad value gives 0, the first page.
	feed, err := v.Feed(page.FeedQuery)
	if err != nil {
		return err
	}
	page.Runs = v.listRuns(feed.Runs...)
	if page.Before != 0 {
		page.Newest = link("/runs", "show", v.param("show"))
	}
	if feed.Next != 0 {
		page.Older = link("/runs", "show", v.param("show"), "before", strconv.FormatUint(feed.Next, 10))
	}
	return s.render(v, http.StatusOK, "feed", page)
}

type runPage struct {
	listedRun
	// Version is the number of the one that ran, and Active that of the one that would now.
	Version, Active int
	Blocked         []blockedHost
}

type blockedHost struct {
	lifecycle.BlockedHost
	IsAddress bool
	// IsLocal says that the host is the runner's own machine, or on its network.
	IsLocal bool
	HasPort bool
}

func (s *site) run(v request) error {
	name, id := v.r.PathValue("name"), v.r.PathValue("run")
	run, err := v.Run(v.r.Context(), name, id, "")
	if api.CodeOf(err) == api.NotFound {
		return s.render(v, http.StatusNotFound, "forgotten", name)
	} else if err != nil {
		return err
	}
	detail, err := v.Detail(name, "")
	if err != nil {
		return err
	}
	hosts, err := v.BlockedHosts(name, id)
	if err != nil {
		return err
	}
	ran, _ := review.VersionOf(detail, run.Digest)
	page := runPage{listedRun: v.listRuns(run)[0], Version: ran.Number}
	if detail.ActiveDigest != nil {
		active, _ := review.VersionOf(detail, *detail.ActiveDigest)
		page.Active = active.Number
	}
	page.MayTrigger = page.MayTrigger && detail.ActiveDigest != nil && !detail.Unassigned && !detail.Withheld
	for _, host := range hosts {
		name, _ := policy.HostName(host.Host)
		address, err := netip.ParseAddr(name)
		isLocal := address.IsLoopback() || address.IsPrivate()
		page.Blocked = append(page.Blocked, blockedHost{BlockedHost: host, IsAddress: err == nil, IsLocal: isLocal, HasPort: err == nil && name != host.Host})
	}
	return s.render(v, http.StatusOK, "run", page)
}

type outputPage struct {
	api.Run
	Output  template.HTML
	Preview bool
	// FromEnd is set for a failure, whose cause is printed last.
	FromEnd bool
	Cut     bool
}

// output is a POST, so that it needs the session's key: a run prints the data
// that it handled.
func (s *site) output(v request) error {
	run, err := v.Run(v.r.Context(), v.r.PathValue("name"), v.r.PathValue("run"), "")
	if err != nil {
		return err
	}
	output, err := v.RunOutput(v.r.Context(), run.Skill, run.ID)
	if err != nil {
		return err
	}
	page := outputPage{Run: run, Preview: v.param("preview") != "", FromEnd: run.Status != api.RunSucceeded}
	text := strings.Trim(review.Output(output, func(text string) string { return text }), "\n")
	if page.Preview {
		whole := text
		text = preview(whole, page.FromEnd)
		page.Cut = text != whole
	}
	page.Output = template.HTML(review.Output([]byte(text), func(text string) string { return string(escapeVisible(text)) }))
	return s.render(v, http.StatusOK, "output", page)
}

func preview(text string, fromEnd bool) string {
	lines := strings.Split(text, "\n")
	if len(lines) <= previewLines {
		return review.Excerpt(text, previewBytes, fromEnd)
	}
	if fromEnd {
		return review.Excerpt("[…]\n"+strings.Join(lines[len(lines)-previewLines:], "\n"), previewBytes, fromEnd)
	}
	return review.Excerpt(strings.Join(lines[:previewLines], "\n")+"\n[…]", previewBytes, fromEnd)
}

func (s *site) trigger(v request) error {
	run, err := v.Trigger(v.r.Context(), v.r.PathValue("name"), "")
	if err != nil {
		return err
	}
	return v.redirect(runPath(run))
}

func (s *site) allow(v request) error {
	a := lifecycle.Allowance{Skill: v.r.PathValue("name"), Run: v.r.PathValue("run"), Digest: v.param("digest"), Host: v.param("host")}
	a.Revision, _ = strconv.Atoi(v.param("revision")) // A bad value gives 0, which is refused.
	run, err := v.AllowAndRun(v.r.Context(), a)
	if err != nil {
		return err
	}
	if run == nil {
		return v.redirectWith(runPath(api.Run{Skill: a.Skill, ID: a.Run}), outcome{"vote", a.Skill, a.Digest})
	}
	return v.redirectWith(runPath(*run), outcome{"allow", a.Skill, a.Host})
}

func (s *site) dismiss(v request) error {
	if err := v.Dismiss(v.r.Context(), v.r.PathValue("name"), v.r.PathValue("run")); err != nil {
		return err
	}
	return v.redirect(referrer(v.r))
}

// dismissAll takes the troubled runs that had ended when the page was made.
func (s *site) dismissAll(v request) error {
	if err := v.Authorize(lifecycle.Dismiss, lifecycle.Target{}); err != nil {
		return err
	}
	ended, err := time.Parse(time.RFC3339Nano, v.param("ended"))
	if err != nil {
		return api.Refuse(api.Invalid, "the form does not say which runs it showed; load the page again")
	}
	if err := v.DismissAll(v.r.Context(), ended); err != nil {
		return err
	}
	return v.redirect(referrer(v.r))
}
