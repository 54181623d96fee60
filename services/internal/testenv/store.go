package testenv

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"

	"github.com/skillbus/skillbus/services/internal/bus"
)

// Tamper hands change a worker's connection to a stopped server's store.
func (s *Server) Tamper(change func(*bus.Bus)) {
	b := Must(bus.Embed(s.Data, "127.0.0.1:0", bus.TLS{}))(s.T)
	defer b.Close()
	change(b)
}

// Blocks lists the files that hold a stream's messages.
func (s *Server) Blocks(stream string) []string {
	return Must(filepath.Glob(filepath.Join(s.Data, "jetstream", "*", "streams", stream, "msgs", "*.blk")))(s.T)
}

// EditBlock rewrites the file of a stream that holds text, which is at index at.
func (s *Server) EditBlock(stream, text string, edit func(block []byte, at int) []byte) {
	s.T.Helper()
	for _, path := range s.Blocks(stream) {
		block := Must(os.ReadFile(path))(s.T)
		if at := bytes.Index(block, []byte(text)); at >= 0 {
			if err := os.WriteFile(path, edit(block, at), 0o600); err != nil {
				s.T.Fatal(err)
			}
			return
		}
	}
	s.T.Fatalf("no block of %s holds %q", stream, text)
}

// FlipBit is an edit for EditBlock.
func FlipBit(block []byte, at int) []byte {
	block[at] ^= 1
	return block
}

// Wants runs a command as the owner, and returns all that it printed. The test
// fails unless that holds each of the texts, and the exit status is as given.
func (s *Server) Wants(status int, args []string, texts ...string) string {
	s.T.Helper()
	r := Run(s.T, s.As(OwnerToken), args...)
	output := r.Stdout + r.Stderr
	if r.Status != status {
		s.T.Fatalf("skillbus %v: exit status %d, want %d\n%s", args, r.Status, status, output)
	}
	for _, text := range texts {
		if !strings.Contains(output, text) {
			s.T.Fatalf("skillbus %v does not say %q:\n%s", args, text, output)
		}
	}
	return output
}
