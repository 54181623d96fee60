package config

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strings"

	"gopkg.in/yaml.v3"
)

// Destination is somewhere that the notifier sends messages. The notifier
// checks the fields, since other roles have neither its secrets nor a use for them.
type Destination struct {
	Name      string `yaml:"name"`
	Type      string `yaml:"type"`
	URL       string `yaml:"url"`
	URLEnv    string `yaml:"url_env"`
	SecretEnv string `yaml:"secret_env"`
	Events    List   `yaml:"events"`
	// Results is the highest level of skill whose runs' output is sent. Empty sends none.
	Results string `yaml:"results"`
	// From and To are for email.
	From string `yaml:"from"`
	To   List   `yaml:"to"`
	// Agent is for triggerfish: whose triggers wake it.
	Agent string `yaml:"agent"`
}

// ID stays the same wherever the entry is in the file, and when its events or
// secrets change. With a name, it also outlives a change of address.
func (d Destination) ID() string {
	address := strings.Join(append([]string{d.URL, d.URLEnv, d.Agent}, d.To...), "\n")
	sum := sha256.Sum256([]byte(strings.ToLower(d.Type) + "\n" + cmp.Or(d.Name, address)))
	return fmt.Sprintf("%x", sum[:8])
}

// List is a YAML list of text, which may be written without brackets if it has
// one entry.
type List []string

// UnmarshalYAML implements yaml.Unmarshaler.
func (l *List) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*l = List{node.Value}
		return nil
	}
	return node.Decode((*[]string)(l))
}

func checkDestinations(all []Destination) error {
	first := map[string]int{}
	for i, d := range all {
		if earlier, ok := first[d.ID()]; ok {
			return fmt.Errorf("notify entries %d and %d are the same destination; merge them, or give each a name of its own", earlier+1, i+1)
		}
		first[d.ID()] = i
	}
	return nil
}
