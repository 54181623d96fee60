package scan

import (
	"bytes"
	"context"
	"strings"

	"github.com/skillbus/skillbus/pkg/scan/internal/meter"
	"github.com/skillbus/skillbus/pkg/scan/internal/unpack"
	"github.com/skillbus/skillbus/pkg/skill"
)

// Members returns the files within archive that a Finding's File may mean by path,
// such as "tools.zip!run.sh". An archive can hold several of one name. Like a scan,
// it reads up to any damage, and within DefaultLimits.
func Members(ctx context.Context, archive skill.File, path string) (found []skill.File) {
	m := DefaultLimits().start(ctx)
	defer m.Close()
	defer func() {
		if fault := recover(); fault != nil {
			if _, isLimit := fault.(meter.Stop); !isLimit {
				panic(fault)
			}
		}
	}()
	budget := newBudget(m)
	var open func(f skill.File, depth int)
	open = func(f skill.File, depth int) {
		if depth == MaxArchiveDepth || !strings.HasPrefix(path, f.Path+"!") {
			return
		}
		if unpack.KindOf(f.Data) != unpack.Archive {
			f.Data = appendedZip(f.Data)
		}
		_ = budget.Members(f.Path, f.Data, func(each unpack.Member) {
			member := skill.File{Path: f.Path + "!" + each.Path, Data: each.Data}
			if member.Path == path {
				found = append(found, member)
			}
			open(member, depth+1)
		})
	}
	open(archive, 0)
	return found
}

// appendedZip returns the zip archive that follows other data, or nil.
func appendedZip(data []byte) []byte {
	if start := bytes.Index(data, []byte("PK\x03\x04")); start > 0 && bytes.Contains(data[start:], []byte("PK\x05\x06")) {
		return data[start:]
	}
	return nil
}
