package runner

import (
	"encoding/base64"
	"slices"
	"strings"
	"testing"
)

func TestSecretsAreMaskedWhereverAWriteEnds(t *testing.T) {
	const long = `Sesame/and "more"`
	printed := `Sesame, ` + long + `, Sesame%2Fand+%22more%22, Sesame/and \"more\", 1, ` + base64.StdEncoding.EncodeToString([]byte("Sesame\n")) + ` Ses`
	for size := 1; size <= len(printed); size++ {
		var got strings.Builder
		m := masker{to: &got}
		m.add("SHORT", "Sesame")
		m.add("LONG", long)
		m.add("FLAG", "1")
		for chunk := range slices.Chunk([]byte(printed), size) {
			_, _ = m.Write(chunk)
		}
		m.flush()
		if got.String() != "[SHORT], [LONG], [LONG], [LONG], 1, [SHORT]Cg== Ses" {
			t.Fatalf("in writes of %d bytes: %s", size, &got)
		}
		if hosts := m.names([]string{"sesame.example"}); hosts[0] != "masked.example" {
			t.Fatal(hosts)
		}
	}
}

func TestSecretsAreMaskedAsCommonProgramsPrintThem(t *testing.T) {
	const lines, signs = "the-first-line-of-a-key\nthe-second-line-of-a-key", `a b/c+&"???>`
	long, encoded := strings.Repeat("key", 30), strings.Repeat("a2V5", 30)
	for _, c := range []struct{ program, value, printed, want string }{
		{"echo", lines, "the-first-line-of-a-key the-second-line-of-a-key", "[KEY]"},
		{"echo", " padded ", "padded", "[KEY]"},
		{"curl -v", lines, "> the-first-line-of-a-key\r\n> the-second-line-of-a-key", "> [KEY]\r\n> [KEY]"},
		{"base64", long, encoded[:76] + "\n" + encoded[76:], "[KEY]"},
		{"openssl base64", long, encoded[:64] + "\n" + encoded[64:], "[KEY]"},
		{"basenc --base64url", signs, base64.URLEncoding.EncodeToString([]byte(signs)), "[KEY]"},
		{"encodeURIComponent", signs, "a%20b%2Fc%2B%26%22%3F%3F%3F%3E", "[KEY]"},
		{"urllib.parse.quote", signs, "a%20b/c%2B%26%22%3F%3F%3F%3E", "[KEY]"},
		{"JSON.stringify", signs, `a b/c+&\"???>`, "[KEY]"},
		{"anything", "    ", "some text", "some text"},
	} {
		var got strings.Builder
		m := masker{to: &got}
		m.add("KEY", c.value)
		_, _ = m.Write([]byte(c.printed))
		m.flush()
		if got.String() != c.want {
			t.Errorf("from %s: %q", c.program, &got)
		}
	}
}
