package folder

import (
	"context"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
)

func (l layout) versionFile(name, digest string) string {
	return filepath.Join(l.versionsDir(), versionName(name, digest))
}

func versionName(name, digest string) string {
	return fileName(name) + "@" + url.PathEscape(strings.TrimPrefix(digest, "sha256:")) + ".tar"
}

// readVersion returns nil unless the archive has this digest, so nobody gains by
// changing one.
func readVersion(file, digest string) *skill.Bundle {
	archive, err := os.ReadFile(file)
	if err != nil {
		return nil
	}
	version, err := skill.Unpack(archive)
	if err != nil || version.Digest() != digest {
		return nil
	}
	return version
}

func (l layout) storedVersion(name, digest string) *skill.Bundle {
	return readVersion(l.versionFile(name, digest), digest)
}

// versionIn returns the files in dir if they are exactly this version. The first
// release stored no archives, and left nothing else in a skill's folder.
func versionIn(dir, digest string) *skill.Bundle {
	var files []skill.File
	_, err := skill.Walk(dir, func(f skill.File, err error) error {
		files = append(files, f)
		return err
	})
	if err != nil {
		return nil
	}
	version, err := skill.NewBundle(files)
	if err != nil || version.Digest() != digest {
		return nil
	}
	return version
}

// fetchVersion returns a version from the store, or else from dir or the server.
// It is safe for concurrent use.
func (p *pass) fetchVersion(ctx context.Context, name, digest, dir string) (*skill.Bundle, error) {
	if version := p.storedVersion(name, digest); version != nil {
		return version, nil
	}
	version := versionIn(dir, digest)
	if version == nil {
		var err error
		if version, err = p.server.Download(ctx, name, digest); err != nil {
			return nil, err
		}
	}
	// A write that is cut short fails the digest check, and is repeated.
	return version, os.WriteFile(p.versionFile(name, digest), version.Pack(), 0o644)
}

// pruneVersions deletes the archives that no entry uses. One that the server
// lacks, as after an older backup is restored, may be the last copy, and is
// unpacked in aside/ first.
func (p *pass) pruneVersions(ctx context.Context) {
	used := make(map[string]bool, len(p.record.Skills))
	for _, e := range p.record.Skills {
		used[versionName(e.Name, e.Digest)] = true
		if e.Next != "" {
			used[versionName(e.Name, e.Next)] = true
		}
	}
	entries, _ := os.ReadDir(p.versionsDir()) // they are pruned another time
	for _, e := range entries {
		if !used[e.Name()] {
			file := filepath.Join(p.versionsDir(), e.Name())
			p.noteError("", file, p.pruneVersion(ctx, file))
		}
	}
}

func (p *pass) pruneVersion(ctx context.Context, file string) error {
	name, hex, _ := strings.Cut(strings.TrimSuffix(filepath.Base(file), ".tar"), "@")
	name, digest := strings.ReplaceAll(name, "+", "/"), "sha256:"+hex
	version := readVersion(file, digest)
	if version == nil || p.checkOnly {
		return os.Remove(file)
	}
	stored, err := p.serverHas(ctx, name, digest)
	if err != nil {
		return nil //nolint:nilerr // the next pass asks again
	}
	if !stored {
		to, err := p.copyAside(name, version)
		if err != nil {
			return err
		}
		p.Report(Change{Kind: Preserved, Name: name, Path: p.join(skill.BareName(name)), MovedTo: to})
	}
	return os.Remove(file)
}

func (p *pass) serverHas(ctx context.Context, name, digest string) (bool, error) {
	detail, err := p.server.ShowRecent(ctx, name, digest)
	if api.CodeOf(err) == api.NotFound {
		return api.RefusalOf(err).Field == api.TakenBackField, nil
	}
	return detail.Damage == "", err
}
