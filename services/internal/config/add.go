package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// AddSecondOpinion adds a command's section to the file at path, which need not
// exist. It inserts lines, so the owner's own stay as they were written.
func AddSecondOpinion(path string, o SecondOpinion) error {
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	section := func(indent string) string {
		list := func(key string, values []string) string {
			text, _ := json.Marshal(values) // A list in JSON is one in YAML.
			return indent + "  " + key + ": " + strings.ReplaceAll(string(text), `","`, `", "`) + "\n"
		}
		return indent + "second_opinion:\n" + list("command", o.Command) + list("allow_host", o.AllowHost) + list("allow_env", o.AllowEnv)
	}
	text := string(data)
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	// The groups are the key's own line, and the indentation of its first entry.
	if m := regexp.MustCompile(`(?m)^(scanner:\s*?(?:#.*)?\n)(?:\s*#.*\n|\s*\n)*( *)`).FindStringSubmatchIndex(text); m == nil {
		text += "scanner:\n" + section("  ")
	} else {
		text = text[:m[3]] + section(strings.Repeat(" ", max(2, m[5]-m[4]))) + text[m[3]:]
	}
	if c, err := parse(path, []byte(text)); err != nil || c.Scanner.SecondOpinion == nil {
		return fmt.Errorf("%s is laid out in a way that skillbus cannot add to; put this under scanner yourself:\n%s", path, section("  "))
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(text), 0o600)
}
