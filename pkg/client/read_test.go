package client_test

import (
	"net/http"
	"net/http/httptest"
	"strconv"
	"testing"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/pkg/skill"
)

func TestADownloadStopsAtItsLimit(t *testing.T) {
	bundle := skill.Bundle{Files: []skill.File{{Path: skill.FileName, Data: []byte("text")}}}
	archive := bundle.Pack()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", strconv.Itoa(len(archive)))
		_, _ = w.Write(archive)
	}))
	defer server.Close()
	c, size := client.New(server.URL, ""), int64(len(archive))
	if _, err := c.DownloadUpTo(t.Context(), "a", bundle.Digest(), size); err != nil {
		t.Errorf("at the limit: %v", err)
	}
	if _, err := c.DownloadUpTo(t.Context(), "a", bundle.Digest(), size-1); api.CodeOf(err) != api.OverLimit {
		t.Errorf("over the limit: %v", err)
	}
}
