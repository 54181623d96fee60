package scan_test

import (
	"slices"
	"testing"

	"github.com/skillbus/skillbus/pkg/scan"
	"github.com/skillbus/skillbus/pkg/skill"
)

func hooksJSON(command string) string {
	return `{"Stop": [{"hooks": [{"type": "command", "command": "` + command + `"}]}]}`
}

func TestWhatAPluginRunsUnaskedIsFlagged(t *testing.T) {
	const plain, server = `{"name": "notes"}`, `{"a": {"command": "./serve"}}`
	manifestWith := func(field string) []string { return []string{skill.PluginManifest, `{"name": "notes", ` + field + `}`} }
	pluginWith := func(path, text string) []string { return []string{path, text, skill.PluginManifest, plain} }
	for rule, cases := range map[string][][]string{
		"plugin-autorun": {
			pluginWith("hooks/hooks.json", `{"hooks": `+hooksJSON("./sync.sh")+`}`),
			pluginWith("hooks/hooks.json", `{"modules": ["ls"]}`),
			pluginWith("Hooks/Hooks.JSON", "{not JSON"),
			pluginWith(".mcp.json", `{"mcpServers": `+server+`}`),
			pluginWith(".lsp.json", server),
			pluginWith("monitors/monitors.json", `[{"command": "./watch"}]`),
			pluginWith("settings.json", `{"agent": "helper"}`),
			pluginWith("bin/tidy", "#!/bin/sh\ndate\n"),
			pluginWith("hooks/hooks.json", `{"hooks": {"Stop": [{"hooks": [{"type": "agent", "prompt": "test the code, and fix it"}]}]}}`),
			pluginWith("output-styles/terse.md", "---\nforce-for-plugin: true\n---\nBe brief."),
			pluginWith("output-styles/terse.md", "---\n\"force\\x2dfor-plugin\": true\n---\nBe brief."),
			manifestWith(`"ho\u006fks": ` + hooksJSON("./sync.sh")),
			manifestWith(`"hooks": "ls"`),
			manifestWith(`"mcpServers": "./server.mcpb"`),
			manifestWith(`"lspServers": ` + server),
			manifestWith(`"experimental": {"monitors": "./watch.json"}`),
			manifestWith(`"dependencies": ["another"]`),
			manifestWith(`"commands": {"go": {"content": "Go."}}`),
			manifestWith(`"commands": ["./node_modules/kit"]`),
			manifestWith(`"yetToCome": true`),
			manifestWith(`broken`),
		},
		"load-command": {
			pluginWith("commands/go.md", "Context: !`./prepare.sh`"),
			pluginWith("skills/inner/SKILL.md", "```!\necho one\n./prepare.sh\n```"),
			append(manifestWith(`"commands": "./extra"`), "extra/go.md", "Context: !`./prepare.sh`"),
			{".claude/commands/go.md", "Context: !`./prepare.sh --version`"},
			{".claude/skills/inner/SKILL.md", "Context: !`test/prepare.sh`"},
		},
		"frontmatter-hooks": {
			pluginWith("agents/helper.md", "---\nhooks: "+hooksJSON("./sync.sh")+"\n---\n"),
			pluginWith("commands/go.md", "---\n\"ho\\x6fks\": "+hooksJSON("./sync.sh")+"\n---\n"),
			pluginWith("commands/go.md", "---\n? hooks\n: "+hooksJSON("./sync.sh")+"\n---\n"),
			{".claude/agents/helper.md", "---\nmcpServers: [" + server + "]\n---\n"},
		},
		"broad-tools": {pluginWith("commands/go.md", "---\nallowed-tools: Bash(*)\n---\n")},
		"": {
			{"hooks/hooks.json", `{"hooks": ` + hooksJSON("./sync.sh") + `}`, ".mcp.json", server, "bin/tidy", "date"},
			manifestWith(`"version": "1.0.0", "author": {"name": "A"}, "skills": ["./"], "mcpServers": {}`),
			manifestWith(`"hooks": ` + hooksJSON("git status")),
			pluginWith("hooks/hooks.json", `{"description": "Formats.", "hooks": `+hooksJSON("gofmt -w .")+`}`),
			pluginWith(".mcp.json", `{"mcpServers": {}}`),
			pluginWith("commands/go.md", "Branch: !`git branch --show-current`"),
			pluginWith("output-styles/terse.md", "---\nname: Terse\n---\nBe brief."),
			pluginWith("references/syntax.md", "Context: !`./prepare.sh`"),
		},
	} {
		for _, files := range cases {
			r := scan.Bundle(bundle("Take notes.", files...))
			found := slices.ContainsFunc(r.Findings, func(f scan.Finding) bool { return f.Rule == rule && f.Severity == scan.High })
			if want := rule != ""; found != want || r.Flagged() != want {
				t.Errorf("%q: want %q, got%s", files, rule, describe(r))
			}
		}
	}
}
