package pages

import (
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/policy"
	"github.com/skillbus/skillbus/pkg/schedule"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/review"
)

const nextTimesShown = 3

// grantEditor is a version's grant as boxes to tick.
type grantEditor struct {
	// Form is the ID of the form that the boxes belong to. It is empty if the
	// owner may not change them.
	Form       string
	Unconfined grantBox
	Rows       []grantRow
	// Before is what the form was drawn with. A decision sends the difference.
	Before []string
	// Gained and Lost compare the grant with the active version's.
	Gained, Lost []events.Permission
}

type grantRow struct {
	Kind           events.PermissionKind
	Label, Example string
	Boxes          []grantBox
}

type grantBox struct {
	review.GrantEntry
	Form, SeenLink string
	// Next is a cron's coming times. It is empty if quiet hours always silence it.
	Next     []time.Time
	Calendar schedule.Calendar
}

// Key names the permission in a form, whatever characters it has.
func (b grantBox) Key() string {
	return link("", "kind", string(b.Kind), "value", b.Value, "timezone", b.Timezone)[1:]
}

func permissionOf(key url.Values) events.Permission {
	return events.Permission{Kind: events.PermissionKind(key.Get("kind")), Value: key.Get("value"), Timezone: key.Get("timezone")}
}

// InWords describes a cron.
func (b grantBox) InWords() string {
	return review.TriggerInWords(events.Trigger{Cron: b.Value, Timezone: b.Timezone})
}

func (s *site) grantBox(entry review.GrantEntry, form string) grantBox {
	box := grantBox{GrantEntry: entry, Form: form}
	if entry.Kind != events.GrantCron {
		return box
	}
	box.Calendar = s.gate.Calendar()
	cron, err := schedule.ParseIn(entry.Value, entry.Timezone)
	for after := time.Now(); err == nil && len(box.Next) < nextTimesShown; {
		due, ok := box.Calendar.Next(after, cron)
		if !ok {
			break
		}
		box.Next, after = append(box.Next, due.At.In(box.Calendar.Zone)), due.At
	}
	return box
}

func (s *site) grantEditor(v request, view versionView) grantEditor {
	editor := grantEditor{Rows: []grantRow{
		{Kind: events.GrantTool, Label: "Tools", Example: "exec, or Bash(git log:*)"},
		{Kind: events.GrantHost, Label: "Hosts", Example: "api.example.com"},
		{Kind: events.GrantRead, Label: "Reads", Example: "~/notes"},
		{Kind: events.GrantWrite, Label: "Writes", Example: "~/reports"},
		{Kind: events.GrantSecret, Label: "Secrets", Example: "NOTION_TOKEN: the name, not the value"},
		{Kind: events.GrantCron, Label: "Triggers", Example: "0 7 * * 1-5, or 0 7 * * * Asia/Tokyo"},
	}}
	isActive := view.Version.Standing == api.Active
	if isActive && v.may(lifecycle.Grant, lifecycle.Target{Skill: view.Name}) {
		editor.Form = "regrant"
	} else if !isActive && view.Approvable && !view.Lost() {
		editor.Form = "approve"
	}
	editor.Unconfined = grantBox{GrantEntry: review.GrantEntry{Permission: policy.Unconfined}, Form: editor.Form}
	for _, entry := range review.GrantEntries(view.Detail) {
		box := s.grantBox(entry, editor.Form)
		if entry.Seen != nil {
			box.SeenLink = view.UseLink(entry.Seen.File, entry.Seen.Line, entry.Value)
		}
		if entry.Granted {
			editor.Before = append(editor.Before, box.Key())
		}
		if i := slices.IndexFunc(editor.Rows, func(row grantRow) bool { return row.Kind == entry.Kind }); i >= 0 {
			editor.Rows[i].Boxes = append(editor.Rows[i].Boxes, box)
		} else {
			editor.Unconfined = box
		}
	}
	if active, ok := view.Active(); ok {
		editor.Gained, editor.Lost = policy.Without(view.Grant, active.Grant), policy.Without(active.Grant, view.Grant)
	}
	return editor
}

// permission answers with the box for an entry that the owner has typed, or says
// why no grant can hold it. It changes nothing, and is a POST so that a secret
// typed by mistake is in no address.
func (s *site) permission(v request) error {
	p := permissionOf(v.r.PostForm)
	if p.Timezone == "" {
		p = review.ParsePermission(string(p.Kind), p.Value)
	}
	p, err := v.CheckPermission(v.r.PathValue("name"), p)
	if err != nil {
		return err
	}
	return s.render(v, http.StatusOK, "permission", s.grantBox(review.GrantEntry{Permission: p}, v.param("form")))
}

// grantEdits returns how the ticked boxes differ from those that the page began with.
func grantEdits(form url.Values) (add, remove []events.Permission) {
	read := func(keys []string) (permissions []events.Permission) {
		for _, key := range keys {
			fields, _ := url.ParseQuery(key) // The rule refuses what is left of a broken one.
			permissions = append(permissions, permissionOf(fields))
		}
		return permissions
	}
	before, ticked := read(form["granted"]), read(form["grant"])
	if form.Has("unconfined") {
		ticked = append(ticked, policy.Unconfined)
	}
	return policy.Without(ticked, before), policy.Without(before, ticked)
}
