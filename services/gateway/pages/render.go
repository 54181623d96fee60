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
	return template.Must(template.New("").Funcs(template.FuncMap{
		"escapeVisible": escapeVisible, "sentence": sentence, "count": count, "size": size, "ago": ago,
		"eventLabel": eventLabel, "random": rand.Text, "duration": duration,
		"runPath": runPath, "runLabel": review.RunLabel, "denials": review.Denials, "timesNotRun": review.TimesNotRun,
		"short": api.ShortDigest, "describePermission": review.PermissionInShort, "levelSeen": review.LevelSeen,
		"shortCommit": api.ShortCommit, "otherOrigin": review.OtherOrigin, "facts": review.Facts,
		"voteInWords": review.VoteInWords, "grantDifference": review.GrantDifference,
		"tooFewApprovers": func() string { return review.TooFewApprovers },
		"machineLabel":    review.MachineLabel, "machineCaveat": review.MachineCaveat, "machineNotes": review.MachineNotes,
		"ungatedNote": review.UngatedNote, "versionLabel": review.VersionLabel, "useNote": review.UseNote,
		"mayHaveMore": func(warnings int) bool { return warnings >= events.MaxFindings },
		"unlisted":    review.Unlisted, "hasUnlistedWarnings": review.HasUnlistedWarnings,
		"refusalLabel": review.RefusalLabel, "approvalLabel": review.ApprovalLabel,
		"exclusions": review.Exclusions, "describeNews": review.NewsInWords, "obstacle": review.Obstacle,
		"tagSearch": tagSearch, "optionText": optionText, "add": func(a, b int) int { return a + b },
		"skillPath": skillPath, "undoes": review.Undoes, "versionLink": versionLink, "link": link, "static": staticURL, "lower": strings.ToLower,
	}).ParseFS(assets, "templates/*.html"))
})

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
func (f layoutData) WithTitle(title, section string) layoutData {
	f.Title, f.Section = title, section
	return f
}

// WithSkip is how a page names its Skip.
func (f layoutData) WithSkip(id, label string) layoutData {
	f.Skip.ID, f.Skip.Label = id, label
	return f
}

// FormatTime gives a time in the zone that triggers follow, with its year unless that is this one.
func (f layoutData) FormatTime(t time.Time) string {
	t = t.In(f.calendar.Zone)
	if t.Year() != time.Now().In(f.calendar.Zone).Year() {
		return t.Format("Mon 2 Jan 2006, 15:04")
	}
	return t.Format("Mon 2 Jan, 15:04")
}

// Zone names the zone that times are given in.
func (f layoutData) Zone() string { return f.calendar.Zone.String() }

// FormatExactTime is like FormatTime, with the year, seconds and zone.
func (f layoutData) FormatExactTime(t time.Time) string {
	return t.In(f.calendar.Zone).Format("2 Jan 2006, 15:04:05 MST")
}

// IsSilenced reports whether p is a trigger that quiet hours always silence.
func (f layoutData) IsSilenced(p events.Permission) bool {
	return lifecycle.IsSilenced(f.calendar, p, time.Now())
}

// Following says what the rule of a followed source will do with a draft.
func (f layoutData) Following(following *api.Following) string {
	return review.Following(following, f.calendar.Zone)
}

func (s *site) render(v request, status int, name string, page any) error {
	f := layoutData{Page: page, Owner: v.Name, Principal: v.ID, calendar: s.gate.Calendar()}
	if f.Owner != "" {
		f.Position, f.Health = v.position, v.Problems()
		f.Nav, f.MayResume = v.nav(), v.may(lifecycle.Resume, lifecycle.Target{})
		f.Pending, f.Held = v.Waiting()
		if s.provider != nil || !s.gate.Local {
			f.TeamURL = s.gate.PublicURL
		}
		f.Template, f.Source, f.Address, f.Done = name, v.refreshSource(name), v.r.URL.RequestURI(), v.outcomeInWords()
		if f.Source != "" {
			f.Address = referrer(v.r)
		}
	}
	var body bytes.Buffer
	if err := templates().ExecuteTemplate(&body, name+".html", f); err != nil {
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
