package pages

import (
	"encoding/hex"
	"fmt"
	"html/template"
	"net/http"
	"slices"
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
	// Chunk is nil while the panel is folded.
	Chunk *chunk
}

type filePage struct {
	versionView
	Panel    panel
	View     string
	Rendered template.HTML
	// IsContinuation says that the chunk is not the first.
	IsContinuation bool
}

// budget is how much more a page may show unfolded.
type budget struct{ lines, bytes int }

func (b *budget) spend(c *chunk) {
	b.lines -= len(c.Lines) + 1
	b.bytes -= c.end
}

func (b *budget) exhausted() bool { return b.lines <= 0 || b.bytes <= 0 }

func (view versionView) filePanel(f file) panel {
	p := panel{Path: f.Path, Link: view.Link("/file", "path", f.Path), Size: len(f.Data), Executable: f.Executable, Markdown: f.isMarkdown()}
	for _, warning := range view.Version.Warnings {
		if f.holds(warning.File) {
			p.Warnings++
		}
	}
	return p
}

func (view versionView) openFile(f file, at int) panel {
	p := view.filePanel(f)
	p.Chunk = new(textChunk(f.lines(), at).withMoreLink(p.Link))
	if f.content().Binary {
		p.Note = "This file is not text. These are the runs of text inside it; Bytes shows all of it."
		return p
	}
	if p.Markdown {
		p.Chunk.markComments()
	}
	p.Chunk.annotate(f.Path, view.findings)
	return p
}

// openTarget opens the chunk that holds a target, and says where that starts.
func (view versionView) openTarget(f file, wanted target) (p panel, at int) {
	found := wanted.in(f.lines())
	at = found.chunkStart(f.lines())
	p = view.openFile(f, at)
	l := p.Chunk.markWanted(found)
	if wanted.finding != nil && !slices.ContainsFunc(l.Findings, func(other finding) bool { return other.ID == wanted.finding.ID }) {
		l.Findings = append(l.Findings, *wanted.finding)
	}
	return p, at
}

func (view versionView) filePanels() (panels []panel) {
	remaining := budget{openLines, openBytes}
	for i, f := range view.folder.files {
		p := view.filePanel(f)
		if i == 0 || !remaining.exhausted() && len(f.Data) < remaining.bytes {
			if !f.content().Binary {
				p = view.openFile(f, 0)
				remaining.spend(p.Chunk)
			}
		}
		panels = append(panels, p)
	}
	return panels
}

func (s *site) file(v request) error {
	view, err := s.versionView(v)
	if err != nil {
		return err
	}
	wanted := view.targetOf(v)
	f, ok := view.folder.open(v.r.Context(), v.param("path"), wanted)
	if !ok {
		return api.Refuse(api.NotFound, "this version of %s has no such file", view.Name)
	}
	at, _ := strconv.Atoi(v.param("at"))
	page := filePage{versionView: view, Panel: view.filePanel(f), View: v.param("view")}
	switch {
	case page.View == "bytes":
		page.Panel.Chunk = new(hexChunk(f.Data, at).withMoreLink(page.Panel.Link + "&view=bytes"))
	case page.View == "rendered" && f.isMarkdown():
		page.Rendered, page.Panel.Note = renderMarkdown(f.content().Text)
	case wanted.line > 0:
		page.View = "source"
		page.Panel, at = view.openTarget(f, wanted)
	default:
		page.View, page.Panel = "source", view.openFile(f, at)
	}
	page.IsContinuation = at > 0
	return s.render(v, http.StatusOK, "file", page)
}

func hexChunk(data []byte, at int) chunk {
	const width, offsetDigits = 16, 8
	at = min(max(at, 0), len(data))
	c := chunk{end: min(at+dumpBytes, len(data))}
	for row := range strings.Lines(hex.Dump(data[at:c.end])) {
		c.Lines = append(c.Lines, line{Text: fmt.Sprintf("%08x%s", at+width*len(c.Lines), strings.TrimSuffix(row[offsetDigits:], "\n"))})
	}
	c.Left = len(data) - c.end
	return c
}

func (view versionView) changePanel(c review.Change, from string) panel {
	p := panel{Path: c.Path, Link: view.Link("/change", "path", c.Path, "from", from), Kind: c.Kind(), Size: len(c.After.Data)}
	if p.Kind == "removed" {
		p.Size = len(c.Before.Data)
	}
	return p
}

func (view versionView) openChange(c review.Change, from string, at int) panel {
	p, described := view.changePanel(c, from), view.folder.describe(c, from)
	p.Note, p.Chunk = described.Note, new(diffChunk(described.Unified, at).withMoreLink(p.Link))
	if f, ok := view.folder.find(c.Path); ok && !f.content().Binary {
		p.Chunk.annotate(c.Path, view.findings)
	}
	return p
}

func (view versionView) changePanels(before *folder, from string) (panels []panel) {
	remaining, compared := budget{openLines, openBytes}, 0
	for _, c := range review.Changes(before.bundle, view.folder.bundle) {
		p := view.changePanel(c, from)
		if bytes := max(len(c.Before.Data), len(c.After.Data)); !remaining.exhausted() && compared+bytes <= openDiffBytes {
			p, compared = view.openChange(c, from, 0), compared+bytes
			remaining.spend(p.Chunk)
		}
		panels = append(panels, p)
	}
	return panels
}

func (s *site) change(v request) error {
	view, err := s.versionView(v)
	if err != nil {
		return err
	}
	from, ok := review.VersionOf(view.Detail, v.param("from"))
	if !ok {
		return api.Refuse(api.NotFound, "there is no such version of %s to compare with", view.Name)
	}
	before, err := s.folder(v, view.Name, from.Digest)
	if err != nil {
		return err
	}
	for _, c := range review.Changes(before.bundle, view.folder.bundle) {
		if c.Path == v.param("path") {
			at, _ := strconv.Atoi(v.param("at"))
			page := filePage{versionView: view, Panel: view.openChange(c, from.Digest, at), IsContinuation: at > 0}
			return s.render(v, http.StatusOK, "file", page)
		}
	}
	return api.Refuse(api.NotFound, "this file is the same in both versions")
}
