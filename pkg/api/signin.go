package api

import "strings"

// SignIn says how a terminal signs in through a browser.
//
// The terminal makes a random verifier, and has the person open TerminalURL with
// challenge, the verifier's SHA-256 in hex. The page then shows a code, or with
// port sends it to http://127.0.0.1:PORT/?code=. The token is skb_CODE.VERIFIER.
type SignIn struct {
	// TerminalURL is absent if the server has no identity provider.
	TerminalURL string `json:"terminal_url,omitempty"`
}

// CheckCode is what the terminal and the page both show of a challenge.
func CheckCode(challenge string) string { return strings.ToUpper(challenge[:3] + "-" + challenge[3:6]) }
