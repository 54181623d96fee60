package gateway_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/store"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

// startRequest sends a request's head, and leaves its body and its answer to the test.
func startRequest(t *testing.T, s *testenv.Server, token, route, headers string) net.Conn {
	conn := testenv.Must(net.Dial("tcp", strings.TrimPrefix(s.URL, "http://")))(t)
	t.Cleanup(func() { conn.Close() })
	// The deadline only ends a test that would hang.
	_ = conn.SetDeadline(time.Now().Add(45 * time.Second))
	testenv.Must(fmt.Fprintf(conn, "%s HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\n%s\r\n", route, token, headers))(t)
	return conn
}

// statuses gives the status of each answer as it starts, or 0 if none does.
func statuses(conns ...net.Conn) <-chan int {
	all := make(chan int, len(conns))
	for _, conn := range conns {
		go func() {
			var status int
			_, _ = fmt.Fscanf(bufio.NewReader(conn), "HTTP/1.1 %d", &status)
			all <- status
		}()
	}
	return all
}

func largeSkill(name string, size int) *skill.Bundle {
	return testenv.Skill(name, "", "Read on.", skill.File{Path: "blank.bin", Data: make([]byte, size)})
}

func TestStalledUploadsHoldUpOnlyTheirOwnToken(t *testing.T) {
	t.Parallel()
	s := testenv.Serve(t, testenv.Options{})
	// stall returns once the server has asked for the bodies of two of n uploads.
	stall := func(token string, n int) <-chan int {
		var conns []net.Conn
		for range n {
			conns = append(conns, startRequest(t, s, token, "POST /v1/drafts", "Content-Type: application/x-tar\r\nContent-Length: 9000000\r\nExpect: 100-continue\r\n"))
		}
		answers := statuses(conns...)
		for range 2 {
			if status := <-answers; status != http.StatusContinue {
				t.Fatalf("an upload was answered with %d", status)
			}
		}
		return answers
	}
	others := stall(s.AgentToken(), 8)
	s.Submit(client.New(s.URL, s.NewToken("brisk", api.Agent, skill.Public)), largeSkill("agents", 1<<20))
	stall(s.NewToken("slow", api.Agent, skill.Public), 2)
	s.Submit(s.Owner(), largeSkill("owners", 1<<20))
	s.Submit(s.Agent(), testenv.Skill("small", "", "Say hello."))
	if len(others) > 0 {
		t.Error("one token was given more than two places")
	}
}

func TestALargeUploadLeavesOnlyItsArchive(t *testing.T) {
	t.Parallel()
	s := testenv.Serve(t, testenv.Options{})
	bundle := largeSkill("large", 3<<20)
	archive := bundle.Pack()
	send := func(headers, body string) int {
		conn := startRequest(t, s, s.AgentToken(), "POST /v1/drafts", "Content-Type: application/x-tar\r\n"+headers+"\r\n")
		testenv.Must(io.WriteString(conn, body))(t)
		if !strings.Contains(headers, "chunked") {
			_ = conn.(*net.TCPConn).CloseWrite()
		}
		return <-statuses(conn)
	}
	if status := send(fmt.Sprint("Content-Length: ", len(archive)), string(archive[:2<<20])); status != http.StatusBadRequest {
		t.Errorf("an upload that was cut short was answered with %d", status)
	}
	if status := send("Transfer-Encoding: chunked", fmt.Sprintf("%x\r\n%s\r\n0\r\n\r\n", len(archive), archive)); status != http.StatusOK {
		t.Errorf("an upload of unknown length was answered with %d", status)
	}
	testenv.Must(s.Agent().Download(t.Context(), "large", bundle.Digest()))(t)
	s.Kill()
	s.Tamper(func(b *bus.Bus) {
		stored := testenv.Must(b.JetStream.Stream(t.Context(), store.ArchivesStream))(t).CachedInfo().State.Msgs
		if want := len(archive)/(512<<10) + 1; stored != uint64(want) {
			t.Errorf("%d chunks are stored, want %d", stored, want)
		}
	})
}

func TestAWaitingDownloadEndsWithItsToken(t *testing.T) {
	t.Parallel()
	s := testenv.Serve(t, testenv.Options{})
	// It must be more than the sockets hold.
	receipt := testenv.Must(s.Agent().Submit(t.Context(), largeSkill("large", 12<<20), api.SubmitOptions{}))(t)
	download := func() net.Conn { return startRequest(t, s, s.AgentToken(), "GET /v1/skills/large/archive", "") }
	first, second := download(), download()
	if a, b := <-statuses(first), <-statuses(second); a != http.StatusOK || b != http.StatusOK {
		t.Fatalf("two downloads were answered with %d and %d", a, b)
	}
	third := download()
	testenv.Must(s.Owner().Download(t.Context(), "large", receipt.Digest))(t)
	testenv.Must(s.Owner().RevokeToken(t.Context(), "agent"))(t)
	first.Close()
	if status := <-statuses(third); status != http.StatusUnauthorized {
		t.Errorf("the third was answered with %d", status)
	}
}

func TestAFloodOfWaitsIsRefused(t *testing.T) {
	t.Parallel()
	s := testenv.Serve(t, testenv.Options{})
	var conns []net.Conn
	for range 257 {
		conns = append(conns, startRequest(t, s, s.AgentToken(), "GET /v1/runs/offered?wait=true", ""))
	}
	answers := statuses(conns...)
	if status := <-answers; status != http.StatusServiceUnavailable {
		t.Errorf("one wait too many was answered with %d", status)
	}
	testenv.Must(s.Owner().RevokeToken(t.Context(), "agent"))(t)
	if status := <-answers; status != http.StatusUnauthorized {
		t.Errorf("after the revocation, a wait was answered with %d", status)
	}
}

func TestCostlyBodiesAreRefusedUndecoded(t *testing.T) {
	t.Parallel()
	s := testenv.Serve(t, testenv.Options{})
	const draft = `{"name": "x", "description": "A skill.", "content": "%s", "files": [%s]}`
	wide := fmt.Sprintf(draft, `\\`, strings.Repeat("{},", 50_000)+"{}")
	for _, c := range [][3]string{
		{"/v1/drafts", wide, "more than 50000 JSON values"},
		{"/mcp", wide, "more than 50000 JSON values"},
		{"/v1/drafts", fmt.Sprintf(draft, `\"`+strings.Repeat(",", 60_000), ""), "PENDING_APPROVAL"},
		{"/mcp", ` [{"jsonrpc": "2.0", "id": 1, "method": "ping"}]`, "batches are not served"},
	} {
		req := testenv.Must(http.NewRequest(http.MethodPost, s.URL+c[0], strings.NewReader(c[1])))(t)
		req.Header = http.Header{"Authorization": {"Bearer " + s.AgentToken()}, "Content-Type": {"application/json"}}
		res, err := http.DefaultClient.Do(req)
		if err != nil {
			t.Fatal(err)
		}
		if answer := string(testenv.Must(io.ReadAll(res.Body))(t)); !strings.Contains(answer, c[2]) {
			t.Errorf("%s answered %.80s with %.200s", c[0], c[1], answer)
		}
		res.Body.Close()
	}
}
