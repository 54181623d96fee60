package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skillbus/skillbus/services/internal/testenv"
)

const module = "github.com/skillbus/skillbus/"

// mayImport gives each part of the tree the parts of services that it may import
// besides its own. All may import pkg and events. A new folder needs a line here,
// and one in docs/architecture.md.
var mayImport = map[string]string{
	"events": "",
	"pkg":    "",

	"services/internal/config":     "",
	"services/internal/telemetry":  "",
	"services/internal/lifecycle":  "",
	"services/internal/review":     "lifecycle",
	"services/internal/mcptools":   "telemetry",
	"services/internal/bus":        "telemetry",
	"services/internal/store":      "bus lifecycle telemetry",
	"services/internal/bus/worker": "bus lifecycle store telemetry",
	"services/internal/app":        "bus lifecycle review store worker",
	"services/internal/testenv":    "agent app bus lifecycle store worker",

	"services/author":    "bus lifecycle store telemetry worker",
	"services/scanner":   "bus lifecycle store telemetry worker",
	"services/approval":  "bus lifecycle store telemetry worker",
	"services/scheduler": "bus lifecycle store telemetry worker",
	"services/notifier":  "bus config lifecycle review store telemetry worker",
	"services/gateway":   "app bus config lifecycle mcptools review telemetry",
	"services/agent":     "",
	"services/skillbus":  "agent app approval author bus config gateway lifecycle mcptools notifier review scanner scheduler store telemetry worker",
}

// partOf returns the longest key of mayImport that holds a package.
func partOf(path string) (part string) {
	for prefix := range mayImport {
		if strings.HasPrefix(path+"/", prefix+"/") && len(prefix) > len(part) {
			part = prefix
		}
	}
	return part
}

// listPackages maps each of the module's packages to a list that go list has.
func listPackages(t testing.TB, field string) map[string][]string {
	list := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .`+field+` " "}}`, "./events/...", "./pkg/...", "./services/...")
	list.Dir = testenv.Root()
	packages := map[string][]string{}
	for line := range strings.Lines(strings.ReplaceAll(string(testenv.Must(list.Output())(t)), module, "./")) {
		fields := strings.Fields(line)
		packages[strings.TrimPrefix(fields[0], "./")] = fields[1:]
	}
	return packages
}

func TestImportsFollowTheLayout(t *testing.T) {
	t.Parallel()
	internal := 0
	for from, imports := range listPackages(t, "Imports") {
		part := partOf(from)
		if part == "" {
			t.Errorf("%s has no place in the layout", from)
		}
		if strings.HasPrefix(from, "services/internal/") {
			internal++
		}
		for _, imported := range imports {
			to := partOf(strings.TrimPrefix(imported, "./"))
			name := to[strings.LastIndex(to, "/")+1:]
			if strings.HasPrefix(to, "services/") && to != part && !slices.Contains(strings.Fields(mayImport[part]), name) {
				t.Errorf("%s imports %s", from, imported)
			}
		}
	}
	if internal > 12 {
		t.Errorf("services/internal has %d packages; keep it to 12", internal)
	}
}

func TestLibrariesAndRulesStayLight(t *testing.T) {
	t.Parallel()
	imports := listPackages(t, "Imports")
	for from, deps := range listPackages(t, "Deps") {
		light := partOf(from) == "pkg" || partOf(from) == "services/agent" || from == "services/internal/lifecycle"
		offline := light && from != "pkg/client" && partOf(from) != "services/agent"
		for _, dep := range deps {
			switch standard := !strings.Contains(strings.Split(dep, "/")[0], "."); {
			case from == "events" && !standard:
				t.Errorf("events imports %s; it may use the standard library only", dep)
			case light && strings.Contains(dep, "nats-io"):
				t.Errorf("%s compiles NATS, through %s", from, dep)
			// Only direct imports count, since the public suffix list names a type of net/http.
			case offline && (dep == "net/http" || dep == "crypto/tls") && slices.Contains(imports[from], dep):
				t.Errorf("%s imports %s, and should touch no network", from, dep)
			}
		}
	}
}

// The gateway cannot import store, but could still reach it through app.Gate's fields.
func TestTheGatewayReadsNoStateItself(t *testing.T) {
	t.Parallel()
	files := token.NewFileSet()
	err := filepath.WalkDir(filepath.Join(testenv.Root(), "services", "gateway"), func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(files, path, nil, 0)
		if err != nil {
			return err
		}
		for node := range ast.Preorder(file) {
			if selector, ok := node.(*ast.SelectorExpr); ok && slices.Contains([]string{"Log", "Archives", "State"}, selector.Sel.Name) {
				t.Errorf("%s uses %s; add a method to package app instead", files.Position(selector.Pos()), selector.Sel.Name)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
