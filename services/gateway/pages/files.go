package pages

import (
	"encoding/hex"
	"fmt"
	"html/template"
	"net/http"
	"strconv"
	"strings"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/review"
)

const (
	// A version's page opens files until it holds this much; the rest are folded.
	openLines = 2500
	openBytes = 192 << 10
	// Diffs are worked out unasked for this many bytes of files.
	openDiffBytes = 2 << 20
	dumpBytes     = 16 << 10
)

// panel is one file, or the changes to one.
type panel struct {
	Path, Link string
	// Kind says how the file changed, and Note what the lines cannot show.
	Kind, Note           string
	Size, Warnings       int
	Executable, Markdown bool
	// Sheet is nil while the panel is folded.
	Sheet *sheet
}

type filePage struct {
	subject
	Panel    panel
	View     string
	Rendered template.HTML
	// Midway says that the sheet is not the first.
	Midway bool
}

// room is how much more a page may show unfolded.
type room struct{ lines, bytes int }

func (r *room) take(s *sheet) {
	r.lines -= len(s.Lines) + 1
	r.bytes -= s.end
}

func (r *room) left() bool { return r.lines > 0 && r.bytes > 0 }

func (sub subject) filePanel(f file) panel {
	p := panel{Path: f.Path, Link: sub.Link("/file", "path", f.Path), Size: len(f.Data), Executable: f.Executable, Markdown: f.isMarkdown()}
	for _, warning := range sub.Version.Warnings {
		if warning.File == f.Path {
			p.Warnings++
		}
	}
	return p
}

func (sub subject) openFile(f file, at int) panel {
	p := sub.filePanel(f)
	p.Sheet = new(cut(f.content().Text, at).continuing(p.Link))
	if f.content().Binary {
		p.Note = "This file is not text. These are the runs of text inside it; Bytes shows all of it."
		return p
	}
	if p.Markdown {
		p.Sheet.markComments()
	}
	p.Sheet.annotate(f.Path, sub.findings)
	return p
}

func (sub subject) filePanels() (panels []panel) {
	free := room{openLines, openBytes}
	for i, f := range sub.folder.files {
		p := sub.filePanel(f)
		if i == 0 || free.left() && len(f.Data) < free.bytes {
			if !f.content().Binary {
				p = sub.openFile(f, 0)
				free.take(p.Sheet)
			}
		}
		panels = append(panels, p)
	}
	return panels
}

func (s *site) file(v visit) error {
	sub, err := s.subject(v)
	if err != nil {
		return err
	}
	f, ok := sub.folder.find(v.param("path"))
	if !ok {
		return api.Refuse(api.NotFound, "this version of %s has no such file", sub.Name)
	}
	at, _ := strconv.Atoi(v.param("at"))
	page := filePage{subject: sub, Panel: sub.filePanel(f), View: v.param("view")}
	switch {
	case page.View == "bytes":
		page.Panel.Sheet = new(dump(f.Data, at).continuing(page.Panel.Link + "&view=bytes"))
	case page.View == "rendered" && f.isMarkdown():
		page.Rendered, page.Panel.Note = renderMarkdown(f.content().Text)
	default:
		if number, err := strconv.Atoi(v.param("line")); err == nil {
			at = sheetWith(f.content().Text, number)
		}
		page.View, page.Panel = "source", sub.openFile(f, at)
	}
	page.Midway = at > 0
	return s.render(v, http.StatusOK, "file", page)
}

// sheetWith returns where to start a sheet that is sure to show a line.
func sheetWith(text string, number int) int {
	const context = 20
	start, early := lineStart(text, number), lineStart(text, number-context)
	switch {
	case number < sheetLines && start < sheetBytes/2:
		return 0
	case start-early < sheetBytes/2:
		return early
	default:
		return start
	}
}

func dump(data []byte, at int) sheet {
	const width, offsetDigits = 16, 8
	at = min(max(at, 0), len(data))
	s := sheet{end: min(at+dumpBytes, len(data))}
	for row := range strings.Lines(hex.Dump(data[at:s.end])) {
		s.Lines = append(s.Lines, line{Text: fmt.Sprintf("%08x%s", at+width*len(s.Lines), strings.TrimSuffix(row[offsetDigits:], "\n"))})
	}
	s.Left = len(data) - s.end
	return s
}

func (sub subject) changePanel(c review.Change, from string) panel {
	return panel{Path: c.Path, Link: sub.Link("/change", "path", c.Path, "from", from), Kind: c.Kind(), Size: len(c.After.Data)}
}

func (sub subject) openChange(c review.Change, from string, at int) panel {
	p, described := sub.changePanel(c, from), sub.folder.describe(c, from)
	p.Note, p.Sheet = described.Note, new(cutDiff(described.Unified, at).continuing(p.Link))
	if f, ok := sub.folder.find(c.Path); ok {
		if !f.content().Binary {
			p.Sheet.annotate(c.Path, sub.findings)
		}
	}
	return p
}

func (sub subject) changePanels(before *folder, from string) (panels []panel) {
	free, compared := room{openLines, openBytes}, 0
	for _, c := range review.Changes(before.bundle, sub.folder.bundle) {
		p := sub.changePanel(c, from)
		if bytes := max(len(c.Before.Data), len(c.After.Data)); free.left() && compared+bytes <= openDiffBytes {
			p, compared = sub.openChange(c, from, 0), compared+bytes
			free.take(p.Sheet)
		}
		panels = append(panels, p)
	}
	return panels
}

func (s *site) change(v visit) error {
	sub, err := s.subject(v)
	if err != nil {
		return err
	}
	from, ok := review.VersionOf(sub.Detail, v.param("from"))
	if !ok {
		return api.Refuse(api.NotFound, "there is no such version of %s to compare with", sub.Name)
	}
	before, err := s.folder(v, sub.Name, from.Digest)
	if err != nil {
		return err
	}
	for _, c := range review.Changes(before.bundle, sub.folder.bundle) {
		if c.Path == v.param("path") {
			at, _ := strconv.Atoi(v.param("at"))
			return s.render(v, http.StatusOK, "file", filePage{subject: sub, Panel: sub.openChange(c, from.Digest, at), Midway: at > 0})
		}
	}
	return api.Refuse(api.NotFound, "this file is the same in both versions")
}
