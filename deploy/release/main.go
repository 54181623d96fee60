// Release builds the archives of a release, and their checksums, into dist/.
// Run it from the root of the checkout:
//
//	go run ./deploy/release VERSION [OS/ARCH...]
package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

var platforms = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64"}

func main() {
	log.SetFlags(0)
	if len(os.Args) < 2 {
		log.Fatal("usage: go run ./deploy/release VERSION [OS/ARCH...]")
	}
	if len(os.Args) > 2 {
		platforms = os.Args[2:]
	}
	if err := release(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func release(version string) error {
	if err := os.MkdirAll("dist", 0o755); err != nil {
		return err
	}
	var checksums []byte
	for _, platform := range platforms {
		name, archive, err := build(version, platform)
		if err != nil {
			return fmt.Errorf("%s: %w", platform, err)
		}
		if err := os.WriteFile(filepath.Join("dist", name), archive, 0o644); err != nil {
			return err
		}
		checksums = fmt.Appendf(checksums, "%x  %s\n", sha256.Sum256(archive), name)
		fmt.Println(filepath.Join("dist", name))
	}
	return os.WriteFile(filepath.Join("dist", "checksums.txt"), checksums, 0o644)
}

// build returns an archive of one folder, with the binary, docs and examples.
func build(version, platform string) (name string, archive []byte, err error) {
	staging, err := os.MkdirTemp("", "skillbus-release")
	if err != nil {
		return "", nil, err
	}
	defer os.RemoveAll(staging)
	system, arch, _ := strings.Cut(platform, "/")
	name = strings.Join([]string{"skillbus", version, system, arch}, "_")
	folder := filepath.Join(staging, name)
	if err := copyInto(folder); err != nil {
		return "", nil, err
	}
	compile := exec.Command("go", "build", "-trimpath", "-o", folder,
		"-ldflags", "-s -w -X github.com/skillbus/skillbus/services/internal/telemetry.release="+version, "./services/skillbus")
	compile.Env, compile.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+arch), os.Stderr
	if err := compile.Run(); err != nil {
		return "", nil, err
	}
	extension, archive, err := pack(os.DirFS(staging), system)
	return name + extension, archive, err
}

func copyInto(folder string) error {
	for _, dir := range []string{"docs", "examples/skills"} {
		if err := os.CopyFS(filepath.Join(folder, dir), os.DirFS(dir)); err != nil {
			return err
		}
	}
	for _, file := range []string{"README.md", "CHANGELOG.md", "LICENSE"} {
		text, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(folder, file), text, 0o644); err != nil {
			return err
		}
	}
	return nil
}

func pack(files fs.FS, system string) (extension string, archive []byte, err error) {
	var out bytes.Buffer
	if system == "windows" {
		w := zip.NewWriter(&out)
		err = errors.Join(w.AddFS(files), w.Close())
		return ".zip", out.Bytes(), err
	}
	compressed := gzip.NewWriter(&out)
	w := tar.NewWriter(compressed)
	err = errors.Join(w.AddFS(files), w.Close(), compressed.Close())
	return ".tar.gz", out.Bytes(), err
}
