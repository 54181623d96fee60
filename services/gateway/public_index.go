package gateway

import (
	"archive/zip"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"time"
	"unicode/utf16"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/app"
)

const (
	indexSchema = "https://schemas.agentskills.io/discovery/0.2.0/schema.json"
	// maxIndexDescription is in UTF-16 units. Clients skip a skill with more.
	maxIndexDescription = 1024
	// maxPublicDownloads bounds the memory that unauthenticated clients can take.
	maxPublicDownloads = 4
)

// publicIndex serves to anyone the skills that were published as public.
type publicIndex struct {
	gate      *app.Gate
	downloads chan struct{}

	mu sync.Mutex
	// hashes maps the digest of each listed version to that of its zip.
	hashes map[string]string
}

type indexDocument struct {
	Schema string       `json:"$schema"`
	Skills []indexEntry `json:"skills"`
}

type indexEntry struct {
	Name        string `json:"name"`
	Type        string `json:"type"`
	Description string `json:"description"`
	URL         string `json:"url"`
	Digest      string `json:"digest"`
}

// ifPublic runs handle for anyone if the index is on. The cause of a failure
// is for the owner, and goes to the server's log alone.
func (gw gateway) ifPublic(handle func(http.ResponseWriter, *http.Request) error) http.Handler {
	return unauthenticated(func(w http.ResponseWriter, r *http.Request) error {
		if !gw.config.PublicIndex {
			return api.Refuse(api.NotFound, "this server has no public index; its owner can set public_index: true in skillbus.yaml")
		}
		err := handle(w, r)
		if err == nil || api.IsRefused(err) || r.Context().Err() != nil {
			return err
		}
		slog.ErrorContext(r.Context(), "the public index failed", "error", err)
		return api.Refuse(api.Unavailable, "the public index is not available; try again later")
	})
}

func (x *publicIndex) list(w http.ResponseWriter, r *http.Request) error {
	entries, err := x.entries(r.Context())
	return reply(w, indexDocument{indexSchema, entries}, err)
}

func (x *publicIndex) entries(ctx context.Context) ([]indexEntry, error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	listings, err := x.gate.PublicSkills(ctx)
	if err != nil {
		return nil, err
	}
	entries, hashes := []indexEntry{}, map[string]string{}
	for _, l := range listings {
		hash, known := x.hashes[l.Digest]
		if !known {
			// A client that gives up must not waste the work.
			if hash, err = x.hash(context.WithoutCancel(ctx), l); err != nil {
				slog.WarnContext(ctx, "a skill is left out of the public index", "skill", l.Name, "error", err)
				continue
			}
		}
		hashes[l.Digest] = hash
		entries = append(entries, indexEntry{l.Name, "archive", indexDescription(l.Description), l.Name + ".zip", hash})
	}
	x.hashes = hashes
	return entries, nil
}

func (x *publicIndex) hash(ctx context.Context, l api.Listing) (string, error) {
	bundle, err := x.gate.PublicFiles(ctx, l.Name)
	if err != nil {
		return "", err
	}
	if bundle.Digest() != l.Digest {
		return "", fmt.Errorf("%s was replaced just now", api.ShortDigest(l.Digest))
	}
	hash := sha256.New()
	err = writeZip(hash, bundle)
	return fmt.Sprintf("sha256:%x", hash.Sum(nil)), err
}

func (x *publicIndex) download(w http.ResponseWriter, r *http.Request) error {
	select {
	case x.downloads <- struct{}{}:
		defer func() { <-x.downloads }()
	case <-r.Context().Done():
		return r.Context().Err()
	}
	bundle, err := x.gate.PublicFiles(r.Context(), strings.TrimSuffix(r.PathValue("archive"), ".zip"))
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/zip")
	setWriteTimeout(w, transferTimeout)
	_ = writeZip(w, bundle) // Only a client that has left fails this.
	return nil
}

// writeZip does not compress, so that every gateway gives the same bytes. It is
// no tar because the skills CLI misreads a tar's long and non-ASCII names.
func writeZip(w io.Writer, bundle *skill.Bundle) error {
	archive := zip.NewWriter(w)
	for _, file := range bundle.Files {
		header := &zip.FileHeader{Name: file.Path, Method: zip.Store, Modified: time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)}
		if skill.IsSkillFile(file.Path) {
			header.Name = skill.FileName
		}
		header.SetMode(0o644)
		if file.Executable {
			header.SetMode(0o755)
		}
		entry, err := archive.CreateHeader(header)
		if err == nil {
			_, err = entry.Write(file.Data)
		}
		if err != nil {
			return err
		}
	}
	return archive.Close()
}

func indexDescription(text string) string {
	units := 0
	for i, r := range text {
		units += utf16.RuneLen(r)
		if units > maxIndexDescription {
			return text[:i]
		}
	}
	return text
}
