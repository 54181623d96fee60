package runner

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/skillbus/skillbus/pkg/api"
)

// mcpConfig is the part of Claude Code's files that lists MCP servers.
type mcpConfig struct {
	Servers map[string]json.RawMessage `json:"mcpServers"`
}

// grantedServers lists the MCP servers that a grant names, as in mcp__notion__search.
func grantedServers(grant api.Grant) (names []string) {
	for _, tool := range grant.Tools {
		if rest, isMCP := strings.CutPrefix(strings.ToLower(tool), "mcp__"); isMCP {
			name, _, _ := strings.Cut(rest, "__")
			names = append(names, name)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// mcpServers returns the user's entries for the granted servers, and lets the
// command start them. They run in the same sandbox, so their hosts need granting too.
func (j *job) mcpServers() (map[string]json.RawMessage, error) {
	granted, servers := grantedServers(j.grant), map[string]json.RawMessage{}
	if len(granted) == 0 {
		return servers, nil
	}
	home, _ := os.UserHomeDir()
	file := filepath.Join(cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), home), ".claude.json")
	var users mcpConfig
	text, _ := os.ReadFile(file)
	_ = json.Unmarshal(text, &users) // A server that is not found is reported below.

	// A tool's name has _ for any other sign in its server's.
	signs := regexp.MustCompile(`[^\w-]`)
	for _, wanted := range granted {
		names := slices.Sorted(maps.Keys(users.Servers))
		i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(signs.ReplaceAllString(name, "_"), wanted) })
		if i < 0 {
			j.note("the MCP server %s is granted, but %s does not list it; add it with claude mcp add --scope user", wanted, file)
			continue
		}
		var entry struct {
			Command      string
			Env, Headers map[string]string
		}
		_ = json.Unmarshal(users.Servers[names[i]], &entry) // Claude Code reports a bad entry.
		// Any entry may hold a credential, in its arguments or its URL as well.
		if err := j.requireConsent(asks(askServer, wanted)); err != nil {
			return nil, err
		}
		for _, values := range []map[string]string{entry.Env, entry.Headers} {
			for name, value := range values {
				if credentialName().MatchString(name) {
					j.printed.add(name, strings.TrimPrefix(value, "Bearer "))
				}
			}
		}
		j.command.Programs = append(j.command.Programs, entry.Command)
		servers[names[i]] = users.Servers[names[i]]
	}
	return servers, nil
}
