package render

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/skillbus/term"
)

// InstallWarnings prints those of the skill in dir.
func InstallWarnings(dir string, warnings []skill.Message) {
	for _, m := range warnings {
		fmt.Fprintln(os.Stderr, term.Warn("may break once installed:"), Message(dir, m))
	}
}

// VersionInstallWarnings prints nothing if the caller may not read the version's
// files, or they are damaged.
func VersionInstallWarnings(ctx context.Context, c *client.Client, detail api.Detail) {
	bundle, err := c.Download(ctx, detail.Name, detail.Version.Digest)
	if err != nil {
		return
	}
	for i, m := range skill.InstallWarnings(bundle, "") {
		if i == 0 {
			fmt.Println("\n" + term.Bold("May break once installed"))
		}
		fmt.Println(" ", Message("", m))
	}
}

// Message returns a remark with its place under dir.
func Message(dir string, m skill.Message) string {
	at := skill.Error{Path: filepath.Join(dir, m.File), Line: m.Line, Message: m.Text}
	return term.Line(at.Error())
}
