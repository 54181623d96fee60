package runner

import (
	"crypto/sha256"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/agent/atomicfile"
)

// Consent is the file in which this machine's user has accepted folders and
// secrets for one skill of one server. It has a line for each.
type Consent string

// ConsentFor returns the consent to a skill, by its full name.
func ConsentFor(data, server, name string) Consent {
	return Consent(filepath.Join(data, "consent", fmt.Sprintf("%.8x", sha256.Sum256([]byte(server))), url.PathEscape(name)))
}

// Asks lists what a grant asks of a machine's user, such as "read ~/notes".
func Asks(grant api.Grant) []string {
	return append(folderAndSecretAsks(grant), asks(askServer, grantedServers(grant)...)...)
}

func folderAndSecretAsks(grant api.Grant) []string {
	return slices.Concat(asks("read", grant.Read...), asks("write", grant.Write...), asks("secret", grant.Secrets...))
}

// askServer matters only where Claude Code has an entry for the server.
const askServer = "MCP server"

func asks(what string, values ...string) (lines []string) {
	for _, value := range values {
		lines = append(lines, what+" "+value)
	}
	return lines
}

// Missing returns the asks that have not been accepted.
func (c Consent) Missing(asks []string) []string {
	text, _ := os.ReadFile(string(c)) // Without the file, nothing is accepted.
	accepted := strings.Split(string(text), "\n")
	return slices.DeleteFunc(slices.Clone(asks), func(ask string) bool { return slices.Contains(accepted, ask) })
}

// Accept replaces all that was accepted before.
func (c Consent) Accept(asks []string) error {
	if err := os.MkdirAll(filepath.Dir(string(c)), 0o700); err != nil {
		return err
	}
	return atomicfile.Write(string(c), []byte(strings.Join(asks, "\n")), 0o600)
}

// requireConsent fails a run that asks for more than was accepted.
func (j *job) requireConsent(asks []string) error {
	if !j.NeedsConsent {
		return nil
	}
	if missing := ConsentFor(j.Data, j.Client.URL(), j.run.Skill).Missing(asks); len(missing) > 0 {
		return fmt.Errorf("the runner's user must first run skillbus consent %s on that machine, to accept: %s",
			j.run.Skill, strings.Join(missing, ", "))
	}
	return nil
}
