package config_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skillbus/skillbus/services/internal/config"
)

func TestAddingASecondOpinionKeepsTheRest(t *testing.T) {
	model := config.SecondOpinion{Command: []string{"model", ""}, AllowHost: []string{"127.0.0.1:8080"}, AllowEnv: []string{"KEY"}}
	for text, possible := range map[string]bool{
		"":                               true,
		"# Mine.\npublic_index: true":    true,
		"scanner:\npublic_index: true\n": true,
		"scanner: # strict\r\n\r\n  # why\r\n    severity: {persistence: high}\r\n": true,
		"scanner: {severity: {}}\n": false,
	} {
		path := filepath.Join(t.TempDir(), "skillbus.yaml")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		err := config.AddSecondOpinion(path, model)
		after, _ := os.ReadFile(path)
		c, loadErr := config.Load(path)
		added := c.Scanner.SecondOpinion
		if loadErr != nil || (err == nil) != possible || (added != nil) != possible {
			t.Errorf("%q became %q: %v, %v", text, after, err, loadErr)
		} else if possible && !slices.Equal(slices.Concat(added.Command, added.AllowHost), slices.Concat(model.Command, model.AllowHost)) {
			t.Errorf("%q: got %+v", text, added)
		}
		for line := range strings.Lines(text) {
			if !strings.Contains(string(after), line) {
				t.Errorf("%q lost %q", text, line)
			}
		}
	}
}
