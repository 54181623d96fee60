package pages

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/review"
)

func TestChunksHoldEveryCharacterOnItsLine(t *testing.T) {
	for name, text := range map[string]string{
		"many lines":    strings.Repeat("a\n\n", 3*chunkLines) + "end",
		"one long line": "short\n" + strings.Repeat("€", chunkBytes) + "\nend",
	} {
		var lines []string
		for at := 0; at < len(text); {
			s := textChunk(text, at)
			if len(s.Lines) > chunkLines || s.end-at > chunkBytes || !utf8.ValidString(text[at:s.end]) {
				t.Fatalf("%s: the chunk at %d is too large, or cuts a character", name, at)
			}
			for _, l := range s.Lines {
				if l.Number > len(lines) {
					lines = append(lines, "")
				}
				lines[l.Number-1] += l.Text
			}
			at = s.end
		}
		if strings.Join(lines, "\n") != text {
			t.Errorf("%s: the chunks do not add up to the text", name)
		}
		if last := textChunk(text, target{line: len(lines)}.in(text).chunkStart(text)).Lines; last[len(last)-1].Text != "end" {
			t.Errorf("%s: a link to the last line misses it", name)
		}
	}
}

func TestADiffsLinesHaveTheirNumbersInTheNewFile(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, length := range []int{5, 40, 40, 200, 200, 3 * chunkLines} {
		var before, after []string
		for i := range length {
			if random.IntN(12) > 0 {
				before = append(before, fmt.Sprintln("++ @@ line", i))
			}
			if random.IntN(12) > 0 {
				after = append(after, fmt.Sprintln("++ @@ line", i))
			}
		}
		file := func(lines []string) skill.File { return skill.File{Path: "f", Data: []byte(strings.Join(lines, ""))} }
		unified := review.Change{Path: "f", Before: file(before), After: file(after)}.Describe().Unified
		for s := diffChunk(unified, 0); len(s.Lines) > 0; s = diffChunk(unified, s.end) {
			for _, l := range s.Lines {
				if l.Number > 0 && l.Text[1:]+"\n" != after[l.Number-1] {
					t.Fatalf("line %d is shown as %q, and is %q", l.Number, l.Text, after[l.Number-1])
				}
			}
		}
	}
}

func TestEveryAddressOfAnUnspecifiedListenerIsKnown(t *testing.T) {
	hosts := []string{"", "::"}
	if !isAllowedHost(hosts, "192.0.2.7") || isAllowedHost(hosts, "rebound.example") || isAllowedHost(hosts, "") {
		t.Error("it should answer for IP addresses, and for no name")
	}
}

func BenchmarkRenderMarkdown(b *testing.B) {
	for name, unit := range map[string]string{
		"prose": "Some *plain* [text](x).\n\n", "brackets": "[", "links": "[a](", "quotes": "> ", "lists": "- ", "stars": "*a_ ", "table": "|a|\n|-|\n", "tags": "<a ",
	} {
		text := strings.Repeat(unit, maxRendered/len(unit))
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				renderMarkdown(text)
			}
		})
	}
}
