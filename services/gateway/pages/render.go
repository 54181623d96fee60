package pages

import (
	"bytes"
	"crypto/rand"
	"html/template"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/schedule"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/review"
)

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(templateFuncs).ParseFS(assets, "templates/*.html"))
})

var templateFuncs = template.FuncMap{
	// Text and numbers.
	"add":           func(a, b int) int { return a + b },
	"ago":           ago,
	"count":         count,
	"duration":      duration,
	"escapeVisible": escapeVisible,
	"eventLabel":    eventLabel,
	"lower":         strings.ToLower,
	"optionText":    optionText,
	"random":        rand.Text,
	"sentence":      sentence,
	"size":          size,

	// Addresses.
	"link":        link,
	"runPath":     runPath,
	"skillPath":   skillPath,
	"static":      staticURL,
	"tagSearch":   tagSearch,
	"versionLink": versionLink,

	// The words that the terminal uses too.
	"approvalLabel":       review.ApprovalLabel,
	"denials":             review.Denials,
	"describeNews":        review.NewsInWords,
	"describePermission":  review.PermissionInShort,
	"exclusions":          review.Exclusions,
	"facts":               review.Facts,
	"grantDifference":     review.GrantDifference,
	"hasUnlistedWarnings": review.HasUnlistedWarnings,
	"levelSeen":           review.LevelSeen,
	"machineCaveat":       review.MachineCaveat,
	"machineLabel":        review.MachineLabel,
	"machineNotes":        review.MachineNotes,
	"mayHaveMore":         func(warnings int) bool { return warnings >= events.MaxFindings },
	"obstacle":            review.Obstacle,
	"otherOrigin":         review.OtherOrigin,
	"refusalLabel":        review.RefusalLabel,
	"runLabel":            review.RunLabel,
	"short":               api.ShortDigest,
	"shortCommit":         api.ShortCommit,
	"timesNotRun":         review.TimesNotRun,
	"tooFewApprovers":     func() string { return review.TooFewApprovers },
	"undoes":              review.Undoes,
	"ungatedNote":         review.UngatedNote,
	"unlisted":            review.Unlisted,
	"useNote":             review.UseNote,
	"versionLabel":        review.VersionLabel,
	"voteInWords":         review.VoteInWords,
}

// layoutData is what every template is given.
type layoutData struct {
	// Page is the template's own data.
	Page any
	// Title and Section are set by the template, through WithTitle.
	Title, Section string
	// Skip is a part of the page that the first press of Tab offers.
	Skip struct{ ID, Label string }

	// Principal is the ID of the person whom the page's forms are made for.
	Principal string
	// Template tells live.js when an address has become another kind of page. Source
	// is the refreshSource, and Address where a person can load the page again.
	Template, Source, Address string

	Owner     string
	Nav       []navLink
	MayResume bool
	Pending   int
	Position  uint64
	Held      string
	Health    api.Health
	Done      string
	// TeamURL is the server's address, if people connect from other machines.
	TeamURL  string
	calendar schedule.Calendar
}

// WithTitle is how a page names itself to the layout.
func (d layoutData) WithTitle(title, section string) layoutData {
	d.Title, d.Section = title, section
	return d
}

// WithSkip is how a page names its Skip.
func (d layoutData) WithSkip(id, label string) layoutData {
	d.Skip.ID, d.Skip.Label = id, label
	return d
}

// FormatTime gives a time in the zone that triggers follow, with its year unless that is this one.
func (d layoutData) FormatTime(t time.Time) string {
	t = t.In(d.calendar.Zone)
	if t.Year() != time.Now().In(d.calendar.Zone).Year() {
		return t.Format("Mon 2 Jan 2006, 15:04")
	}
	return t.Format("Mon 2 Jan, 15:04")
}

// Zone names the zone that times are given in.
func (d layoutData) Zone() string { return d.calendar.Zone.String() }

// FormatExactTime is like FormatTime, with the year, seconds and zone.
func (d layoutData) FormatExactTime(t time.Time) string {
	return t.In(d.calendar.Zone).Format("2 Jan 2006, 15:04:05 MST")
}

// IsSilenced reports whether p is a trigger that quiet hours always silence.
func (d layoutData) IsSilenced(p events.Permission) bool {
	return lifecycle.IsSilenced(d.calendar, p, time.Now())
}

// Following says what the rule of a followed source will do with a draft.
func (d layoutData) Following(following *api.Following) string {
	return review.Following(following, d.calendar.Zone)
}

func (s *site) render(v request, status int, name string, page any) error {
	d := layoutData{Page: page, Owner: v.Name, Principal: v.ID, calendar: s.gate.Calendar()}
	if d.Owner != "" {
		d.Position, d.Health = v.position, v.Problems()
		d.Nav, d.MayResume = v.nav(), v.may(lifecycle.Resume, lifecycle.Target{})
		d.Pending, d.Held = v.Waiting()
		if s.provider != nil || !s.gate.Local {
			d.TeamURL = s.gate.PublicURL
		}
		d.Template, d.Source, d.Address, d.Done = name, v.refreshSource(name), v.r.URL.RequestURI(), v.outcomeInWords()
		if d.Source != "" {
			d.Address = referrer(v.r)
		}
	}
	var body bytes.Buffer
	if err := templates().ExecuteTemplate(&body, name+".html", d); err != nil {
		return err
	}
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	v.w.WriteHeader(status)
	_, _ = body.WriteTo(v.w) // Only a browser that has left fails this.
	return nil
}

type problemPage struct{ Heading, Message, Back string }

func (s *site) renderError(v request, err error) {
	if api.CodeOf(err) == "" && v.r.Context().Err() == nil {
		slog.ErrorContext(v.r.Context(), "a page failed", "route", v.r.Pattern, "error", err)
	}
	refusal := api.RefusalOf(err)
	page := problemPage{Heading: "Nothing was done", Message: refusal.Message, Back: "/"}
	if v.r.Method == http.MethodPost {
		page.Back = referrer(v.r)
	}
	if refusal.Code == api.Unavailable {
		page.Heading = "The server could not finish"
	} else if v.r.Method != http.MethodPost {
		page.Heading = "Nothing to show"
	}
	_ = s.render(v, refusal.Code.HTTPStatus(), "problem", page)
}
