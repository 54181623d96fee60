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
