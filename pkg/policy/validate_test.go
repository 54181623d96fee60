package policy_test

import (
	"strings"
	"testing"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/policy"
)

func permission(text string) events.Permission {
	kind, value, _ := strings.Cut(text, " ")
	return events.Permission{Kind: events.PermissionKind(kind), Value: value}
}

func TestNormalizeAccepts(t *testing.T) {
	for typed, want := range map[string]string{
		"host https://API.Notion.com:443/v1": "api.notion.com",
		"host *.example.com":                 "*.example.com",
		"host 127.0.0.1:8080":                "127.0.0.1:8080",
		"host [::1]:80":                      "[::1]:80",
		"host 10.0.0.7:80":                   "10.0.0.7",
		"host localhost":                     "localhost",
		"host bücher.example":                "xn--bcher-kva.example",
		"tool Bash(git log:*)":               "Bash(git log:*)",
		"tool mcp__notion__*":                "mcp__notion__*",
		"read ~/My Notes//":                  "~/My Notes",
		"write /srv/./reports":               "/srv/reports",
		"secret NOTION_TOKEN":                "NOTION_TOKEN",
		"secret LDAP_PASSWORD":               "LDAP_PASSWORD",
		"secret NODE_AUTH_TOKEN":             "NODE_AUTH_TOKEN",
		"cron 0  7 * * *":                    "0 7 * * *",
	} {
		if got, err := policy.Normalize(permission(typed)); err != nil || got.Value != want {
			t.Errorf("%s: got %q, %v; want %q", typed, got.Value, err, want)
		}
	}
}

func TestNormalizeRefuses(t *testing.T) {
	for cause, all := range map[string][]string{
		"not one host":        {"host *", "host ", "host a.com,b.com", "host a b.com", "host api.*.com"},
		"every site under":    {"host com", "host *.co.uk"},
		"whole IP address":    {"host 127.1", "host 0x7f000001"},
		"link-local":          {"host 169.254.7.7", "host 0.0.0.0", "host fe80::1"},
		"range":               {"host 10.0.0.0/8"},
		"not one tool":        {"tool *", "tool Bash,Read", "tool Bash(", "tool Bash()", "tool --flag", "tool "},
		"not a full path":     {"read notes", "read ~ada/notes", "write $HOME/notes", "read "},
		"wildcard":            {"read ~/a/../..", "read /srv/*"},
		"keys":                {"read /", "write ~", "read ~/", "read ~/."},
		"devices":             {"read /proc/1", "write //dev"},
		"name alone":          {"secret A=b", "secret 1A", "secret MY-KEY", "secret É", "secret ", "secret abc_" + strings.Repeat("a1B", 12)},
		"skillbus's own":      {"secret SKILLBUS_TOKEN", "secret skillbus_owner_token", "secret OTEL_EXPORTER_OTLP_HEADERS"},
		"how programs load":   {"secret PATH", "secret LD_PRELOAD", "secret DYLD_INSERT_LIBRARIES", "secret https_proxy", "secret _JAVA_OPTIONS"},
		"invisible character": {"read /srv/a\nb", "tool Bash(a\u202eb)", "host a\x1b.com"},
		"five fields":         {"cron daily"},
		"kind of permission":  {"folder /srv"},
		"takes no value":      {"unconfined no"},
	} {
		for _, typed := range all {
			if _, err := policy.Normalize(permission(typed)); err == nil || !strings.Contains(err.Error(), cause) {
				t.Errorf("%q: got %v, want %q", typed, err, cause)
			}
		}
	}
}
