package pages_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

// The rule quotes every line that the scanner reads.
const quoteEverything = `
scanner:
  rules:
    - {id: quote, severity: low, message: Quotes a line, pattern: '.+', match: [a]}
`

func TestScannerReviewAndMCPReadTheSameText(t *testing.T) {
	t.Parallel()
	files := []struct {
		path, data, text string
		ambiguous        bool
	}{
		{"utf-8.txt", "plain café", "plain café", false},
		{"bom.txt", "\ufeffmarked café", "marked café", false},
		{"utf-16le.txt", "\xff\xfe\x22\x20 \x00c\x00a\x00f\x00\xe9\x00", "• café", false},
		{"utf-16be.txt", "\xfe\xff\x00t\x00h\x00\xe9", "thé", false},
		{"false-mark.sh", "\xff\xfe\necho hi", "攊档\u206f楨", true},
		{"swapped-mark.sh", "\xff\xfe\x00l\x00s", "氀猀", true},
		{"latin-1.txt", "legacy caf\xe9", "legacy caf\uFFFD", true},
		{"bom-latin-1.txt", "\ufeffbroken caf\xe9", "broken caf\uFFFD", true},
		{"nul.sh", "echo before\x00after", "echo before\x00after", true},
		{"payload.sh", "echo the header" + strings.Repeat("\x00\x01", 300), "echo the header\n", true},
	}
	var folder []skill.File
	for _, f := range files {
		folder = append(folder, skill.File{Path: f.path, Data: []byte(f.data)})
	}
	s := testenv.Serve(t, testenv.Options{Config: quoteEverything})
	s.Activate("coded", "Read the files.")
	approved := *s.Submit(s.Agent(), testenv.Skill("coded", "", "Read the files.", folder...)).ActiveDigest
	detail := testenv.Must(s.Owner().Show(t.Context(), "coded", ""))(t)
	terminal := testenv.Run(t, s.As(testenv.OwnerToken), "diff", "coded").Stdout
	owner := newHTTPClient(s)
	owner.signIn("token", testenv.OwnerToken)
	transport := &mcp.CommandTransport{Command: testenv.Command(t.Context(), t, s.As(s.AgentToken()), "mcp")}
	agent := testenv.Must(mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil))(t)
	defer agent.Close()

	for _, f := range files {
		line := strings.TrimSuffix(f.text, "\n")
		// Of an invisible character, an excerpt has nothing and a page has markup.
		parts := strings.FieldsFunc(line, skill.Invisible)
		visible := strings.Join(parts, "")
		findings := slices.DeleteFunc(slices.Clone(detail.Findings), func(found events.Finding) bool { return found.File != f.path })
		if !slices.ContainsFunc(findings, func(found events.Finding) bool { return found.Rule == "quote" && found.Excerpt == visible }) {
			t.Errorf("%s: the scanner did not read %q: %+v", f.path, line, findings)
		}
		if slices.ContainsFunc(findings, func(found events.Finding) bool { return found.Rule == "ambiguous-encoding" && found.IsWarning() }) != f.ambiguous {
			t.Errorf("%s: want ambiguous %t: %+v", f.path, f.ambiguous, findings)
		}

		if !strings.Contains(terminal, "\n+"+skill.EscapeLine(line)+"\n") {
			t.Errorf("%s: skillbus diff lacks %q:\n%s", f.path, line, terminal)
		}
		for view, start := range map[string]string{"/file?path=": "<code>", "/change?from=" + approved + "&path=": "<code>+"} {
			page := owner.send("/skills/coded"+view+f.path, nil).body
			if !strings.Contains(page, start+parts[0]) || !strings.Contains(page, parts[len(parts)-1]+"</code>") {
				t.Errorf("%s%s does not show %q", view, f.path, line)
			}
		}

		arguments := json.RawMessage(`{"name": "coded", "draft": true, "file": "` + f.path + `"}`)
		result := testenv.Must(agent.CallTool(t.Context(), &mcp.CallToolParams{Name: "read_skill", Arguments: arguments}))(t)
		answer := result.Content[0].(*mcp.TextContent).Text
		var read struct{ Content string }
		if f.path == "payload.sh" {
			if !result.IsError || !strings.Contains(answer, "is not text") {
				t.Errorf("%s: MCP answers %q, want a refusal", f.path, answer)
			}
		} else if err := json.Unmarshal([]byte(answer), &read); err != nil || read.Content != f.text {
			t.Errorf("%s: MCP answers %q, want %q", f.path, answer, f.text)
		}
	}
}
