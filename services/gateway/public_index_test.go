package gateway_test

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"strings"
	"testing"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

func TestPublicIndexListsOnlyActiveSkillsThatWerePublishedAsPublic(t *testing.T) {
	t.Parallel()
	s := testenv.Serve(t, testenv.Options{Config: "public_index: true"})
	get := func(path string) (int, []byte) {
		res, err := http.Get(s.URL + "/.well-known/agent-skills/" + path)
		if err != nil {
			t.Fatal(err)
		}
		defer res.Body.Close()
		return res.StatusCode, testenv.Must(io.ReadAll(res.Body))(t)
	}
	longPath := strings.Repeat("é", 100) + ".md"
	listed := skill.Draft{Name: "listed", Description: strings.Repeat("😀", 600), Content: "Approved.", Files: skill.DraftFiles{{Path: longPath, Content: "Notes."}}}
	s.Submit(s.Agent(), testenv.Must(listed.Bundle())(t))
	hidden := []string{"shared", "published", "pending", "revoked", "raised"}
	for _, name := range hidden {
		s.Submit(s.Agent(), testenv.Skill(name, "", "Hidden."))
	}
	for _, name := range []string{"listed", "shared", "published", "revoked", "raised"} {
		s.Approve(name)
	}
	for _, name := range []string{"listed", "published", "pending", "revoked", "raised"} {
		testenv.Must(s.Owner().Publish(t.Context(), name, api.Publication{Published: true, Public: name != "published"}))(t)
	}
	testenv.Must(s.Owner().Share(t.Context(), "shared", true))(t)
	s.Submit(s.Agent(), testenv.Skill("raised", "classification_ceiling: INTERNAL", "Hidden."))
	s.Approve("raised")
	s.Revoke("revoked")
	s.Submit(s.Agent(), testenv.Skill("listed", "", "A newer draft."))

	var index struct {
		Skills []struct{ Name, Description, URL, Digest string }
	}
	if _, body := get("index.json"); json.Unmarshal(body, &index) != nil || len(index.Skills) != 1 {
		t.Fatalf("want one skill in %s", body)
	}
	entry := index.Skills[0]
	_, archive := get(entry.URL)
	if entry.Description != strings.Repeat("😀", 512) || entry.Digest != fmt.Sprintf("sha256:%x", sha256.Sum256(archive)) {
		t.Errorf("the entry does not describe the approved version and its archive: %+v", entry)
	}
	files := testenv.Must(zip.NewReader(bytes.NewReader(archive), int64(len(archive))))(t)
	for _, want := range testenv.Must(listed.Bundle())(t).Files {
		if got, err := fs.ReadFile(files, want.Path); !bytes.Equal(got, want.Data) {
			t.Errorf("%s differs from the approved file: %v", want.Path, err)
		}
	}
	_, none := get("none.zip")
	for _, name := range hidden {
		if status, body := get(name + ".zip"); status != http.StatusNotFound || !bytes.Equal(body, none) {
			t.Errorf("%s does not look like no skill: %d %s", name, status, body)
		}
	}

	s.Kill()
	s.Config = "public_index: false"
	s.Start()
	for _, path := range []string{"index.json", entry.URL} {
		if status, _ := get(path); status != http.StatusNotFound {
			t.Errorf("with the index off, %s answers %d", path, status)
		}
	}
}
