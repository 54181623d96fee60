package skill_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/skillbus/skillbus/pkg/skill"
)

func pathsOf(b *skill.Bundle) (paths []string) {
	for _, f := range b.Files {
		paths = append(paths, f.Path)
	}
	return paths
}

func writeFiles(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		name = filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func TestADraftHoldsNoSecretLitterOrIgnoredFile(t *testing.T) {
	files := map[string]string{
		"SKILL.md": "", ".env.example": "", "schema.json": "", "keep.log": "", "sub/.gitignore": "token\n", "token": "",
		".gitignore": "\uFEFFsecret.json\r\n*.log\n!keep.log\n/out/\n*.md\n",
		".env.local": "", ".ENV.Production": "", ".envrc": "", ".SKILL.md.swp": "", "SKILL.md~": "", "Thumbs.db": "",
		"secret.json": "", "a.log": "", "out/x.py": "", "sub/token": "", "x.pyc": "",
	}
	dir := t.TempDir()
	writeFiles(t, dir, files)
	var all []skill.File
	for name, text := range files {
		all = append(all, skill.File{Path: name, Data: []byte(text)})
	}
	stored := must(skill.NewBundle(all))
	for _, draft := range []*skill.Bundle{must(skill.Read(dir)), stored.WithoutLocalFiles()} {
		same(t, []string{".env.example", ".gitignore", "SKILL.md", "keep.log", "schema.json", "sub/.gitignore"}, pathsOf(draft))
		same(t, 12, len(draft.LeftOut))
	}
	// A version that already holds them opens whole.
	same(t, stored.Digest(), must(skill.Unpack(stored.Pack())).Digest())
	same(t, len(files), len(stored.Files))
}

func TestACheckoutsRulesCountUnlessTheyIgnoreTheWholeSkill(t *testing.T) {
	repo := t.TempDir()
	writeFiles(t, repo, map[string]string{
		".gitignore": ".claude/\n*.secret\n", ".claude/.gitignore": "*\n",
		".claude/a/SKILL.md": "", ".claude/a/run.sh": "", ".claude/a/my.secret": "", ".claude/a/forced.secret": "", ".claude/a/private": "",
		"mine": "\xff\xfed\x00i\x00a\x00r\x00y\x00", ".claude/a/diary": "", // in UTF-16
	})
	for _, args := range [][]string{{"init"}, {"config", "core.excludesFile", "mine"}, {"add", "-f", ".claude/a/forced.secret"}} {
		if out, err := exec.Command("git", append([]string{"-C", repo}, args...)...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	writeFiles(t, repo, map[string]string{".git/info/exclude": "private\n"})
	same(t, []string{"SKILL.md", "forced.secret", "run.sh"}, pathsOf(must(skill.Read(filepath.Join(repo, ".claude/a")))))
}

func TestCompareTellsEditsFromOwnFiles(t *testing.T) {
	dir := t.TempDir()
	approved := "Save the theme in config.json.\n"
	writeFiles(t, dir, map[string]string{"SKILL.md": approved, ".gitignore": "private*\n", "gone.md": "", "schema.json": "{}"})
	baseline := skill.Baseline{Version: must(skill.Read(dir))}
	if err := os.Remove(filepath.Join(dir, "gone.md")); err != nil {
		t.Fatal(err)
	}
	writeFiles(t, dir, map[string]string{
		"SKILL.md": approved + "Look in table.csv and private.csv, then update config.json.\n", "schema.json": "[]",
		"config.json": "", "state/seen.db": "", "config.yaml": "", "table.csv": "", "notes.md": "", "package.json": "", "hooks/x.json": "", "Taskfile.yml": "",
		".env.local": "", "private-token": "", "private.md": "", "private.csv": "", ".env.md": "", ".SKILL.md.swp": "",
		"__pycache__/a.pyc": "", "__pycache__/a.py": "", "node_modules/a/index.js": "",
	})
	c := must(baseline.Compare(dir))
	var edits []string
	for _, e := range c.Edits {
		edits = append(edits, e.Path)
	}
	same(t, []string{"SKILL.md", "Taskfile.yml", "hooks/x.json", "notes.md", "package.json", "schema.json", "gone.md", "table.csv"}, edits)
	same(t, []string{"config.json", "config.yaml", "state/seen.db"}, c.Data)
	same(t, []string{".env.local", "node_modules", "private-token"}, c.Local)
	same(t, []string{".SKILL.md.swp"}, c.Litter)
	same(t, []string{"__pycache__/a.pyc"}, c.Bytecode)
	same(t, []string{".env.md", "__pycache__/a.py", "private.md", "private.csv"}, c.Hidden)
	same(t, []string{".gitignore", "SKILL.md", "Taskfile.yml", "hooks/x.json", "notes.md", "package.json", "schema.json", "table.csv"}, pathsOf(must(baseline.Read(dir))))
}

func TestASkillMayBeLinkedFileByFile(t *testing.T) {
	root := t.TempDir()
	writeFiles(t, root, map[string]string{"dotfiles/a/SKILL.md": "text", "dotfiles/a/scripts/run.sh": "", "dotfiles/key": "", "a/.env.local": ""})
	link := func(target, name string) {
		if err := os.Symlink(target, filepath.Join(root, "a", name)); err != nil {
			t.Skip(err)
		}
	}
	link("../dotfiles/a/SKILL.md", "SKILL.md")
	link("../dotfiles/a/scripts", "scripts")
	same(t, must(skill.Read(filepath.Join(root, "dotfiles/a"))).Digest(), must(skill.Read(filepath.Join(root, "a"))).Digest())
	for _, target := range []string{"../dotfiles/key", ".env.local"} {
		link(target, "notes.md")
		if _, err := skill.Read(filepath.Join(root, "a")); err == nil {
			t.Errorf("a link to %s was bundled", target)
		}
		os.Remove(filepath.Join(root, "a/notes.md"))
	}
}

func TestNoDraftHoldsACredentialUnlessItsGitignoreNamesIt(t *testing.T) {
	const certificate = "-----BEGIN CERTIFICATE-----\nAA\n-----END CERTIFICATE-----\n"
	files := map[string]string{
		"SKILL.md": "---\nname: a\n---\n", ".gitignore": "!*.json\n!talks/deck.key\n", "talks/deck.key": "slides", "ca.pem": certificate,
		".netrc": "x", "api.key": "x", "token.json": "x", "both.pem": certificate + "-----BEGIN PRIVATE KEY-----\n",
	}
	dir := t.TempDir()
	writeFiles(t, dir, files)
	var given []skill.File
	for name, text := range files {
		given = append(given, skill.File{Path: name, Data: []byte(text)})
	}
	stored, err := skill.NewBundle(given)
	read, readErr := skill.Read(dir)
	if err != nil || readErr != nil {
		t.Fatal(err, readErr)
	}
	for _, draft := range []*skill.Bundle{read, stored.WithoutLocalFiles()} {
		if want := []string{".netrc", "api.key", "both.pem", "token.json"}; !slices.Equal(draft.LeftOut, want) {
			t.Errorf("left out %v, want %v", draft.LeftOut, want)
		}
	}

	// A version that already holds them opens whole, and its user may renew them.
	if opened, err := skill.Unpack(stored.Pack()); err != nil || len(opened.Files) != len(files) {
		t.Errorf("the stored version: %v, %v", opened, err)
	}
	writeFiles(t, dir, map[string]string{"token.json": "renewed", "talks/deck.key": "more slides"})
	c, err := skill.Baseline{Version: stored}.Compare(dir)
	if err != nil || len(c.Edits) != 1 || c.Edits[0].Path != "talks/deck.key" {
		t.Errorf("the edits: %+v, %v", c, err)
	}
}

func TestALinkedFolderLeadsToNoSecretOrSavedState(t *testing.T) {
	root := t.TempDir()
	writeFiles(t, root, map[string]string{
		"a/SKILL.md": "", "a/.gitignore": "/profiles/work/login.json\n", "a/profiles/work/login.json": "", "a/profiles/work/style.md": "",
		"dotfiles/b/SKILL.md": "", "dotfiles/b/data/words.txt": "", "b/own.md": "",
	})
	for link, target := range map[string]string{"a/current": "profiles/work", "b/SKILL.md": "../dotfiles/b/SKILL.md", "b/data": "../dotfiles/b/data"} {
		if err := os.Symlink(target, filepath.Join(root, link)); err != nil {
			t.Skip(err)
		}
	}
	same(t, []string{".gitignore", "SKILL.md", "current/style.md", "profiles/work/style.md"}, pathsOf(must(skill.Read(filepath.Join(root, "a")))))

	baseline := skill.Baseline{Version: must(skill.Read(filepath.Join(root, "b")))}
	writeFiles(t, root, map[string]string{"dotfiles/b/data/seen.json": ""})
	same(t, []string{"SKILL.md", "data/words.txt", "own.md"}, pathsOf(must(baseline.Read(filepath.Join(root, "b")))))
}

func TestAGitignoreFromPowerShellCounts(t *testing.T) {
	dir := t.TempDir()
	writeFiles(t, dir, map[string]string{"SKILL.md": "", "me.txt": "", ".gitignore": "\xff\xfem\x00e\x00*\x00\r\x00\n\x00"})
	same(t, []string{".gitignore", "SKILL.md"}, pathsOf(must(skill.Read(dir))))
}
