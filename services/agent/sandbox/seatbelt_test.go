package sandbox

import (
	"slices"
	"strings"
	"testing"
)

func TestSeatbeltRulesFollowTheView(t *testing.T) {
	const odd = `/notes") (allow default) ("`
	args := seatbeltArgs(view{writable: map[string]bool{odd + "/.claude": false, odd: true}}, 4000)
	if want := []string{"-D", "PATH0=" + odd, "-D", "PATH1=" + odd + "/.claude", "-p"}; !slices.Equal(args[:5], want) {
		t.Errorf("the arguments start with %q", args[:5])
	}
	const want = `(allow network-outbound (remote tcp "localhost:4000"))
(allow file-read* file-map-executable (subpath (param "PATH0")))
(allow file-write* (subpath (param "PATH0")))
(deny file-write-unlink (literal (param "PATH0")))
(allow file-read* file-map-executable (subpath (param "PATH1")))
(deny file-write* (subpath (param "PATH1")))
(deny file-write-unlink (literal (param "PATH1")))
`
	if got := strings.TrimPrefix(args[5], seatbeltBase); got != want {
		t.Errorf("the rules are:\n%s", got)
	}
}
