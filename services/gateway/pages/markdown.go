package pages

import (
	"bytes"
	"html/template"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/util"

	"github.com/skillbus/skillbus/pkg/skill"
)

// maxRendered bounds the parser's work, which some texts make quadratic.
const maxRendered = 64 << 10

// renderMarkdown returns Markdown as inert HTML, or says why it does not.
func renderMarkdown(text string) (html template.HTML, note string) {
	if len(text) > maxRendered {
		return "", "This file is too long to render. Source shows all of it."
	}
	_, body, _, _ := skill.Split(text)
	markdown := goldmark.New(
		goldmark.WithExtensions(extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignNone)), extension.Strikethrough),
		goldmark.WithRendererOptions(renderer.WithNodeRenderers(util.Prioritized(inertRenderer{}, 0))),
	)
	var out bytes.Buffer
	_ = markdown.Convert(bytes.ReplaceAll([]byte(body), []byte("\r\n"), []byte("\n")), &out) // A Buffer never fails.
	return markInvisible(out.String()), "The agent reads the source, which can hold more than this view shows."
}

// inertRenderer renders as text all that could load, run or lead somewhere, and leaves
// no attribute for a skill to choose.
type inertRenderer struct{}

func (inertRenderer) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	for _, kind := range []ast.NodeKind{ast.KindHTMLBlock, ast.KindFencedCodeBlock, ast.KindRawHTML, ast.KindAutoLink, ast.KindLink, ast.KindImage} {
		r.Register(kind, renderInert)
	}
}

func renderInert(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	if entering {
		return ast.WalkContinue, nil
	}
	var text []byte
	opening, closing := "<code>", "</code>"
	switch n := node.(type) {
	case *ast.Link:
		opening, text = ` <code class="target">`, n.Destination
	case *ast.Image:
		opening, text = ` <code class="target">image: `, n.Destination
	case *ast.AutoLink:
		text = n.URL(source)
	case *ast.RawHTML:
		text = n.Segments.Value(source)
	default:
		opening, closing, text = "<pre>", "</pre>", n.Lines().Value(source)
		if block, ok := n.(*ast.HTMLBlock); ok && block.HasClosure() {
			text = append(text, block.ClosureLine.Value(source)...)
		}
	}
	_, err := w.WriteString(opening + string(escapeVisible(string(text))) + closing)
	return ast.WalkContinue, err
}
