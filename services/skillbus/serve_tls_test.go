package main

import (
	"bytes"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

func TestTLSServesBrowsersAndLocalCommands(t *testing.T) {
	t.Parallel()
	// This server only lends its certificate, and a client that trusts it.
	lender := httptest.NewUnstartedServer(nil)
	lender.EnableHTTP2 = true
	lender.StartTLS()
	defer lender.Close()
	dir := t.TempDir()
	write := func(kind string, der []byte) string {
		path := filepath.Join(dir, kind)
		if err := os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	cert := write("CERTIFICATE", lender.Certificate().Raw)
	key := write("PRIVATE KEY", testenv.Must(x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey))(t))
	inbox := filepath.Join(dir, "inbox")
	if err := os.CopyFS(inbox, os.DirFS(filepath.Join(testenv.Root(), "examples", "skills"))); err != nil {
		t.Fatal(err)
	}
	s := testenv.Serve(t, testenv.Options{Args: []string{"--tls-cert", cert, "--tls-key", key, "--inbox", inbox}})

	res, err := lender.Client().PostForm(strings.Replace(s.URL, "http:", "https:", 1)+"/login", url.Values{"token": {testenv.OwnerToken}})
	if err != nil {
		t.Fatal(err)
	}
	defer res.Body.Close()
	if cookies := res.Cookies(); len(cookies) != 1 || !cookies[0].Secure || !cookies[0].HttpOnly {
		t.Errorf("signing in gave %s and the cookies %v", res.Status, cookies)
	}
	if !strings.Contains(s.Output(), "is at https://") {
		t.Errorf("links do not use https: %s", s.Output())
	}
	testenv.Eventually(t, "a local command to list what the inbox submitted", func() bool {
		return strings.Contains(testenv.Run(t, []string{"SKILLBUS_DATA=" + s.Data}, "list").Stdout, "notion-tasks")
	})
	// Large uploads wait their turn, and must not stall those whose turn it is.
	c := client.New(strings.Replace(s.URL, "http:", "https:", 1), testenv.OwnerToken)
	c.HTTP = lender.Client()
	var uploads sync.WaitGroup
	for i := range 8 {
		files := append(testenv.Skill(fmt.Sprint("large-", i), "", "Work.").Files, skill.File{Path: "table.csv", Data: bytes.Repeat([]byte("1,2\n"), 1<<19)})
		uploads.Go(func() {
			if _, err := c.Submit(t.Context(), testenv.Must(skill.NewBundle(files))(t), api.SubmitOptions{}); err != nil {
				t.Error(err)
			}
		})
	}
	uploads.Wait()
	if r := testenv.Run(t, nil, "serve", "--tls-cert", cert); r.Status != 2 || !strings.Contains(r.Stderr, "go together") {
		t.Errorf("a certificate without its key gave %+v", r)
	}
}
