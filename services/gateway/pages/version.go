package pages

import (
	"slices"
	"strings"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/review"
)

// maxSourceLine is the longest line that is quoted under a finding. For a
// longer one the scanner's excerpt stands alone.
const maxSourceLine = 600

// finding is a finding as the pages show it.
type finding struct {
	events.Finding
	AcceptedBefore, New bool
	// Link leads to its line, and Source is that line.
	Link   string
	Source string
}

// ExcerptInSource is false if the scanner decoded what it matched.
func (f finding) ExcerptInSource() bool { return strings.Contains(f.Source, f.Excerpt) }

// versionView is the version that a page is about.
type versionView struct {
	api.Detail
	findings []finding
	folder   *folder
}

// requireDigest serves a page only at an address with a full name and digest, and redirects any
// other there. Otherwise Back or a reload could bring up a version that the
// owner has not read, in the place of one that they have.
func requireDigest(page func(request) error) func(request) error {
	return func(v request) error {
		name, err := v.Resolve(v.r.PathValue("name"))
		if err != nil {
			return err
		}
		version, err := v.Summary(name, v.param("digest"))
		if err != nil {
			return err
		}
		if name == v.r.PathValue("name") && version.Digest == v.param("digest") {
			return page(v)
		}
		query := v.r.URL.Query()
		query.Set("digest", version.Digest)
		_, below, _ := strings.Cut(v.r.Pattern, "{name}")
		return v.redirect(skillPath(name) + below + "?" + query.Encode())
	}
}

func (s *site) versionView(v request) (versionView, error) {
	detail, err := v.Show(v.r.Context(), v.r.PathValue("name"), v.param("digest"))
	if err != nil {
		return versionView{}, err
	}
	view := versionView{Detail: detail}
	if view.folder, err = s.folder(v, detail.Name, detail.Version.Digest); err != nil {
		return versionView{}, err
	}
	for _, f := range detail.Findings {
		view.findings = append(view.findings, finding{
			Finding: f, AcceptedBefore: review.AcceptedBefore(detail, f), New: review.IsNew(detail, f),
			Link: view.targetLink(f.File, f.Line, "finding", f.ID),
		})
	}
	return view, nil
}

// Lost reports that the version's files cannot be read.
func (view versionView) Lost() bool { return view.folder.lost }

// Link is the address of the version's page, or of one under it.
func (view versionView) Link(under string, pairs ...string) string {
	return link(skillPath(view.Name)+under, append(pairs, "digest", view.Version.Digest)...)
}

// quoteSources gives findings their lines, in one pass over each file.
func (view versionView) quoteSources() {
	byFile := map[string][]*finding{}
	for i, f := range view.findings {
		byFile[f.File] = append(byFile[f.File], &view.findings[i])
	}
	for path, findings := range byFile {
		f, ok := view.folder.find(path)
		if !ok {
			continue
		}
		rest, whole := f.lines(), !f.content().Binary
		slices.SortFunc(findings, func(a, b *finding) int { return a.Line - b.Line })
		number := 1
		for _, found := range findings {
			rest, number = rest[lineStart(rest, found.Line-number+1):], max(found.Line, 1)
			if source, _, _ := strings.Cut(rest[:min(len(rest), maxSourceLine+1)], "\n"); whole && len(source) <= maxSourceLine {
				found.Source = strings.TrimSpace(source)
			}
		}
	}
}
