package scan

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/skillbus/skillbus/pkg/scan/internal/meter"
	"github.com/skillbus/skillbus/pkg/scan/internal/unpack"
	"github.com/skillbus/skillbus/pkg/skill"
)

// The limits on archives.
const (
	// MaxArchiveDepth is how many archives may lie within each other in a skill.
	MaxArchiveDepth = 3
	// MaxUnpacked is the most bytes that the archives in one skill, or an
	// archive of skills, may hold.
	MaxUnpacked = skill.MaxSize
	// MaxUnpackedFiles is the most files that they may hold.
	MaxUnpackedFiles = 10_000

	// maxMemberPath leaves room for the folders above a skill.
	maxMemberPath = 2 * skill.MaxPathLength
)

// ErrNotArchive means that data is no zip or tar archive.
var ErrNotArchive = errors.New("not a zip or tar archive")

// Packed is the report on a skill in an archive.
type Packed struct {
	Folder string // within the archive; "." for its top
	Report
}

// Archive scans every skill in a zip or tar archive, which may be compressed
// with gzip or bzip2. Nothing is written to disk. An archive that is damaged or
// over a limit gives one flagged report.
func (s *Scanner) Archive(data []byte) ([]Packed, error) {
	if unpack.KindOf(data) != unpack.Archive {
		return nil, ErrNotArchive
	}
	// Its skills share the limits, as they share the size, of one.
	shared := DefaultLimits().start(context.Background())
	defer shared.Close()
	budget := newBudget(shared)
	members, err := listMembers(budget, data)
	if err != nil {
		return []Packed{{".", s.Unreadable(fmt.Errorf("the archive cannot be read: %w", err))}}, nil
	}
	skills := map[string]*inspection{}
	for _, m := range members {
		if skill.IsSkillFile(path.Base(m.Path)) {
			skills[path.Dir(m.Path)] = nil
		}
	}
	for _, m := range members {
		// Everything under a skill belongs to it, so the outermost one counts.
		folder := ""
		for dir := m.Path; dir != "."; {
			dir = path.Dir(dir)
			if _, ok := skills[dir]; ok {
				folder = dir
			}
		}
		if folder == "" || strings.HasPrefix(m.Path, "__MACOSX/") {
			continue
		}
		if skills[folder] == nil {
			skills[folder] = s.inspect(shared)
			skills[folder].budget = budget
		}
		skills[folder].file(strings.TrimPrefix(m.Path, folder+"/"), m.Data, 0)
	}
	var reports []Packed
	for _, folder := range slices.Sorted(maps.Keys(skills)) {
		if in := skills[folder]; in != nil {
			reports = append(reports, Packed{folder, in.finish()})
		}
	}
	return reports, nil
}

func newBudget(m *meter.Meter) *unpack.Budget {
	return &unpack.Budget{Bytes: MaxUnpacked, Files: MaxUnpackedFiles, Meter: m}
}

func listMembers(budget *unpack.Budget, data []byte) (members []unpack.Member, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("%v", fault)
		}
	}()
	err = budget.Members("", data, func(m unpack.Member) {
		m.Path = path.Clean(strings.ReplaceAll(m.Path, `\`, "/"))
		members = append(members, m)
	})
	switch {
	case err != nil:
		return nil, err
	case slices.ContainsFunc(members, func(m unpack.Member) bool { return len(m.Path) > maxMemberPath }):
		return nil, fmt.Errorf("a path in it is over the limit of %d bytes", maxMemberPath)
	case slices.ContainsFunc(members, escapes):
		return nil, errors.New("a path or link in it leads outside it")
	}
	return members, nil
}

// escapes reports whether unpacking m could reach outside the target folder.
func escapes(m unpack.Member) bool {
	outside := func(name string) bool {
		name = path.Clean(strings.ReplaceAll(name, `\`, "/"))
		return path.IsAbs(name) || name == ".." || strings.HasPrefix(name, "../")
	}
	return outside(m.Path) || path.IsAbs(m.Link) || outside(path.Join(path.Dir(m.Path), m.Link))
}
