package skill_test

import (
	"archive/tar"
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skillbus/skillbus/pkg/skill"
)

// folder writes files into a new folder. Text that starts with "-> " makes a link.
func folder(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for path, text := range files {
		path = filepath.Join(dir, path)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if target, link := strings.CutPrefix(text, "-> "); link {
			if err := os.Symlink(strings.ReplaceAll(target, "$DIR", dir), path); err != nil {
				t.Skip("no links here:", err)
			}
		} else if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func named(paths ...string) (files []skill.File) {
	for _, path := range paths {
		files = append(files, skill.File{Path: path, Data: []byte(path)})
	}
	return files
}

func TestNewBundleRefuses(t *testing.T) {
	var many []string
	for i := range skill.MaxFiles + 1 {
		many = append(many, fmt.Sprint(i))
	}
	for cause, cases := range map[string][][]skill.File{
		"not inside":          {named("../a"), named("/a"), named("a/../b"), named("a//b"), named("./a"), named(""), named("."), named("C:/a"), named(".git/../../a")},
		"backslash":           {named(`a\b`)},
		"control characters":  {named("a\nb"), named("a\x00"), named("a\xff")},
		"given twice":         {named("a", "a")},
		"a file and a folder": {named("a", "a/b"), named("a/b/c", "a/b")},
		"only by case":        {named("SKILL.md", "skill.md"), named("A/b", "a/c"), named("caf\u00e9", "cafe\u0301"), named("É", "e\u0301"), named("\u017fKILL.md", "SKILL.md")},
		"limit of 512":        {named(strings.Repeat("abcdefghijklmnopqrstuvwxyz/", 19) + "a")},
		"limit of 255":        {named(strings.Repeat("a", 256))},
		"32 deep":             {named(strings.Repeat("a/", 32) + "a")},
		"too many files":      {named(many...)},
		"limit is 50 MiB":     {{{Path: "a", Data: make([]byte, skill.MaxSize)}, {Path: "b", Data: []byte{0}}}},
	} {
		for _, files := range cases {
			_, err := skill.NewBundle(files)
			refused(t, err, cause)
		}
	}
}

func TestLocalFilesAreLeftOutAndNamed(t *testing.T) {
	files := map[string]string{"SKILL.md": clean, ".env": "KEY=1", ".env.example": "KEY=", ".GIT/config": "", "a/node_modules/b/c": "", "a/node_modules/d": "-> /nowhere"}
	var paths []string
	for path := range files {
		paths = append(paths, path)
	}
	for _, b := range []*skill.Bundle{must(skill.NewBundle(named(paths...))), must(skill.Read(folder(t, files)))} {
		same(t, []string{".GIT", ".env", "a/node_modules"}, b.LeftOut)
		same(t, 2, len(b.Files))
	}
}

func TestDigestFollowsItsDocumentedEncoding(t *testing.T) {
	b := must(skill.NewBundle([]skill.File{{Path: "run me", Data: []byte("x\n"), Executable: true}, {Path: "a/b"}}))
	same(t, fmt.Sprintf("sha256:%x", sha256.Sum256([]byte("644 0 a/b\n755 2 run me\nx\n"))), b.Digest())
}

func TestAVersionSurvivesPackingAndTheDisk(t *testing.T) {
	files := append(named("SKILL.md", "a-b", "a/b", "résumé/with space.md", strings.Repeat("long", 60)), skill.File{Path: "run", Data: []byte("\x00\xff\r\n"), Executable: true})
	b := must(skill.NewBundle(files))
	slices.Reverse(files)
	same(t, b.Pack(), must(skill.NewBundle(files)).Pack())

	dir := filepath.Join(t.TempDir(), "new", "skill")
	if err := must(skill.Unpack(b.Pack())).Write(dir); err != nil {
		t.Fatal(err)
	}
	same(t, b, must(skill.Read(dir)))
	if b.Write(dir) == nil {
		t.Error("Write replaced files")
	}
}

func TestWriteStaysInsideItsFolder(t *testing.T) {
	dir := folder(t, map[string]string{"skill/a": "-> ../outside", "outside/keep": ""})
	if must(skill.NewBundle(named("a/b"))).Write(filepath.Join(dir, "skill")) == nil {
		t.Error("Write followed a link out")
	}
}

// largest has as many files, bytes and long paths as a skill may.
func largest() *skill.Bundle {
	files := make([]skill.File, skill.MaxFiles)
	data := make([]byte, skill.MaxSize/skill.MaxFiles)
	for i := range files {
		files[i] = skill.File{Path: fmt.Sprintf("%s/%s/%010d", strings.Repeat("é", 125), strings.Repeat("a", 250), i), Data: data}
	}
	return must(skill.NewBundle(files))
}

func TestTheLargestSkillFitsItsArchive(t *testing.T) {
	b := largest()
	archive, digest := b.Pack(), b.Digest()
	same(t, digest, must(skill.Unpack(archive)).Digest())
	same(t, digest, must(skill.PackedDigest(bytes.NewReader(archive))))
	same(t, int64(len(archive)), b.PackedSize())
}

func BenchmarkLargestSkill(b *testing.B) {
	bundle := largest()
	archive := bundle.Pack()
	for name, job := range map[string]func(){
		"Digest": func() { bundle.Digest() },
		"Pack":   func() { bundle.Pack() },
		"Unpack": func() { must(skill.Unpack(archive)) },
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				job()
			}
		})
	}
}

func tarOf(headers ...tar.Header) []byte {
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	for _, h := range headers {
		must(0, w.WriteHeader(&h))
		must(w.Write(make([]byte, h.Size)))
	}
	must(0, w.Close())
	return archive.Bytes()
}

func TestUnpack(t *testing.T) {
	b := must(skill.Unpack(tarOf(
		tar.Header{Name: "./", Typeflag: tar.TypeDir},
		tar.Header{Name: "./run", Size: 1, Mode: 0o4711},
		tar.Header{Name: "./node_modules/.bin/x", Typeflag: tar.TypeSymlink, Linkname: "../x"},
	)))
	same(t, &skill.Bundle{Files: []skill.File{{"run", []byte{0}, true}}, LeftOut: []string{"node_modules"}}, b)

	// The writer will not make a sparse file, so rename a record of the same length.
	sparse := bytes.ReplaceAll(tarOf(tar.Header{Name: "a", PAXRecords: map[string]string{
		"GNU.SPARSE.size": "1000000000000", "GNU.SPARSE.numblocks": "1", "GNU.SPARSE.map": "0,0",
	}}), []byte("SPARSE"), []byte("sparse"))
	whole := tarOf(tar.Header{Name: "a", Size: 1}, tar.Header{Name: "b", Size: 1000})
	for cause, archives := range map[string][][]byte{
		"only plain files": {sparse, tarOf(tar.Header{Name: "a", Typeflag: tar.TypeSymlink, Linkname: "b"}), tarOf(tar.Header{Name: "a", Typeflag: tar.TypeLink, Linkname: "b"}), tarOf(tar.Header{Name: "a", Typeflag: tar.TypeFifo})},
		"not inside":       {tarOf(tar.Header{Name: "../a"})},
		"given twice":      {tarOf(tar.Header{Name: "a"}, tar.Header{Name: "./a"})},
		"not a whole":      {nil, []byte("PK\x03\x04"), whole[:1024], whole[:2000]},
		"too many files":   {tarOf(slices.Repeat([]tar.Header{{Name: "a/", Typeflag: tar.TypeDir}}, 11*skill.MaxFiles)...)},
		"too large":        {make([]byte, skill.MaxArchiveSize+1)},
	} {
		for _, archive := range archives {
			_, err := skill.Unpack(archive)
			refused(t, err, cause)
		}
	}
}

func FuzzUnpack(f *testing.F) {
	f.Add(must(skill.NewBundle(named("SKILL.md", "é/b"))).Pack())
	f.Add(tarOf(tar.Header{Name: "./a/", Typeflag: tar.TypeDir}, tar.Header{Name: "./a/b", Size: 3, Format: tar.FormatGNU}))
	f.Fuzz(func(t *testing.T, archive []byte) {
		b, err := skill.Unpack(archive)
		if err != nil {
			refused(t, err, "")
			return
		}
		same(t, b.Digest(), must(skill.Unpack(b.Pack())).Digest())
	})
}
