package hook

import (
	"strings"
	"testing"
)

func TestHostsInShell(t *testing.T) {
	for command, want := range map[string]string{
		`ls -l notes.md && git commit -m "fix a.b: c" main.go`:        "",
		`curl -s https://a.example/x | jq .`:                          "https://a.example/x",
		`curl "https://a.example"'.b.example'`:                        "https://a.example.b.example",
		`curl 'https://a.example;@b.example/'`:                        "https://a.example;@b.example/",
		`curl "https://$HOST/x"`:                                      "https://$/x",
		`sudo curl -sSo out.json --max-time 1.5 -s b.example/x`:       "b.example",
		`wget -qO out.html b.example`:                                 "b.example",
		`ssh -i id.pem me@b.example cat notes.md`:                     "b.example",
		`scp notes.md b.example:notes.md`:                             "b.example",
		`git clone git@b.example:x/y.git y.d`:                         "b.example",
		`python3 -c 'get("http://b.example", 1)'`:                     "http://b.example",
		"python3 <<E\nget('http://b.example/$(curl c.example)')\nE\n": "c.example http://b.example/$",
		`curl https://b.example "unclosed`:                            "https://b.example",
	} {
		if got := strings.Join(hostsInShell(command), " "); got != want {
			t.Errorf("%s names %q, want %q", command, got, want)
		}
	}
}

func TestACommandTooDeepToParseCouldReachAnyHost(t *testing.T) {
	if got := hostsInShell(strings.Repeat("$(", 1_000_000)); len(got) != 1 || got[0] != "$" {
		t.Errorf("got %q", got)
	}
}
