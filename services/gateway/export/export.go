// Package export serves the activity as a file, for the API and the pages alike.
package export

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/app"
)

const (
	// chunkSize is how much is sent at a time, and chunkTimeout how long that may take.
	chunkSize    = 32 << 10
	chunkTimeout = time.Minute
)

// format is a file that has a record for each activity.
type format struct {
	contentType          string
	start, between, stop string
	write                func(*bytes.Buffer, api.Activity) error
}

var formats = map[api.ExportFormat]format{
	api.ExportCSV:  {"text/csv; charset=utf-8", "position,time,by,principal,event,action,skill,digest,object,note\n", "", "", writeCSV},
	api.ExportJSON: {"application/json", "[", ",", "\n]\n", writeJSON},
}

// Query reads the filters from a request's parameters.
func Query(r *http.Request) api.ActivityQuery {
	return api.ActivityQuery{By: r.FormValue("by"), Skill: r.FormValue("skill"), From: r.FormValue("from"), To: r.FormValue("to")}
}

// Activity streams what the request selects. It returns an error only if it has sent
// nothing. A later one breaks the connection, so that no part passes for the whole.
func Activity(w http.ResponseWriter, r *http.Request, c app.Caller) error {
	name := cmp.Or(api.ExportFormat(r.FormValue("format")), api.ExportJSON)
	f, known := formats[name]
	if !known {
		return api.RefuseField(api.Invalid, "format", "%.40q is not a format; use csv or json", name)
	}
	pending, between, started := bytes.NewBufferString(f.start), "", false
	send := func() error {
		if !started {
			w.Header().Set("Content-Type", f.contentType)
			w.Header().Set("Content-Disposition", fmt.Sprintf(`attachment; filename="skillbus-activity.%s"`, name))
			started = true
		}
		_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(chunkTimeout))
		_, err := pending.WriteTo(w)
		return err
	}
	err := c.ExportActivity(r.Context(), Query(r), func(a api.Activity) error {
		pending.WriteString(between)
		between = f.between
		if err := f.write(pending, a); err != nil || pending.Len() < chunkSize {
			return err
		}
		return send()
	})
	if err == nil {
		pending.WriteString(f.stop)
		err = send()
	}
	if err != nil && started {
		slog.WarnContext(r.Context(), "an export of the activity was cut short", "error", err)
		panic(http.ErrAbortHandler)
	}
	return err
}

func writeCSV(out *bytes.Buffer, a api.Activity) error {
	cells := []string{
		strconv.FormatUint(a.Position, 10), a.Time.Format(time.RFC3339), a.By, a.Principal, a.Event, a.Action, a.Skill, a.Digest, a.Object, a.Note,
	}
	for i, cell := range cells {
		cells[i] = textCell(cell)
	}
	return csv.NewWriter(out).WriteAll([][]string{cells})
}

// formulaStart also matches after a semicolon, at which a spreadsheet in much of
// Europe begins a new cell, whatever the quotes.
var formulaStart = regexp.MustCompile(`(^|;)([\p{Zs}"]*[-=+@＝＋－＠])`)

// textCell is one line that no spreadsheet computes.
func textCell(text string) string {
	text = skill.EscapeLine(text)
	if !strings.ContainsAny(text, `-=+@＝＋－＠`) {
		return text
	}
	return formulaStart.ReplaceAllString(text, "$1'$2")
}

// writeJSON keeps the text exact, and escapes the characters that a terminal would obey.
func writeJSON(out *bytes.Buffer, a api.Activity) error {
	record, err := json.Marshal(a)
	out.WriteByte('\n')
	for _, r := range string(record) {
		if !skill.Invisible(r) {
			out.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(out, `\u%04x`, unit)
		}
	}
	return err
}
