package app

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"strings"
)

// NewToken returns a token's secret. Its prefix lets secret scanners spot it.
func NewToken() string { return "skb_" + rand.Text() + rand.Text() }

// NewCode returns a one-time code. An agent may be able to read its hash, so it
// is as hard to guess as a key, rather than short.
func NewCode() string { return rand.Text() }

// HashSecret is what the log stores in place of a secret. Secrets are long and
// random, so a slow hash would add nothing.
func HashSecret(secret string) string {
	sum := sha256.Sum256([]byte(strings.TrimSpace(secret)))
	return hex.EncodeToString(sum[:])
}
