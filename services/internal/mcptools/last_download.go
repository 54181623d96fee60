package mcptools

import (
	"context"
	"sync/atomic"
	"weak"

	"github.com/skillbus/skillbus/pkg/skill"
)

// lastDownload spares a download for each excerpt of one version. It keeps the files
// only until the next collection. Each call still asks the gate whether the version is in use.
type lastDownload struct {
	name, digest string
	files        weak.Pointer[skill.Bundle]
}

// reusingDownloads suits a session with one token.
func reusingDownloads(dial Dial) Dial {
	last := new(atomic.Pointer[lastDownload])
	return func(ctx context.Context) (Gate, error) {
		g, err := dial(ctx)
		return reusingGate{g, last}, err
	}
}

type reusingGate struct {
	Gate
	last *atomic.Pointer[lastDownload]
}

func (g reusingGate) Download(ctx context.Context, name, digest string) (*skill.Bundle, error) {
	if last := g.last.Load(); last != nil && last.name == name && last.digest == digest {
		if files := last.files.Value(); files != nil {
			return files, nil
		}
	}
	files, err := g.Gate.Download(ctx, name, digest)
	if err == nil {
		g.last.Store(&lastDownload{name, digest, weak.Make(files)})
	}
	return files, err
}
