package runner

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillbus/skillbus/pkg/policy"
	"github.com/skillbus/skillbus/services/agent/atomicfile"
)

// MaxSecretSize is well within what a system allows one variable.
const MaxSecretSize = 64 << 10

// Secrets is the folder of the values that runs can be given, a file for each.
type Secrets string

// SecretsIn returns the secrets of a data folder.
func SecretsIn(data string) Secrets { return Secrets(filepath.Join(data, "secrets")) }

// Set keeps a value, in place of any earlier one.
func (s Secrets) Set(name, value string) error {
	if err := policy.CheckSecretName(name); err != nil {
		return err
	}
	if value == "" || len(value) > MaxSecretSize || strings.ContainsRune(value, 0) {
		return fmt.Errorf("a secret is text of 1 to %d bytes, given on standard input", MaxSecretSize)
	}
	if err := os.MkdirAll(string(s), 0o700); err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(string(s), name), []byte(value), 0o600)
}

// Remove forgets a value.
func (s Secrets) Remove(name string) error {
	if err := policy.CheckSecretName(name); err != nil {
		return err
	}
	err := os.Remove(filepath.Join(string(s), name))
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s is not set; see skillbus secret list", name)
	}
	return err
}

// Names lists the secrets that are set, in order.
func (s Secrets) Names() (names []string, err error) {
	entries, err := os.ReadDir(string(s))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if policy.CheckSecretName(entry.Name()) == nil {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

// LookUp returns the value that is set for a name, or else the one in env, or "".
func (s Secrets) LookUp(name string, env []string) (value string, isSet bool) {
	if policy.CheckSecretName(name) == nil {
		if data, err := os.ReadFile(filepath.Join(string(s), name)); err == nil {
			return string(data), true
		}
	}
	for _, variable := range slices.Backward(env) {
		if value, found := strings.CutPrefix(variable, name+"="); found {
			return value, false
		}
	}
	return "", false
}
