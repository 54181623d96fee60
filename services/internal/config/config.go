// Package config reads skillbus.yaml.
package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/skillbus/skillbus/pkg/skill"
)

// Config is the content of skillbus.yaml. A nil field was not stated.
type Config struct {
	PublicURL   string        `yaml:"public_url"`
	UserCeiling *skill.Level  `yaml:"user_ceiling"`
	Scheduler   *Scheduler    `yaml:"scheduler"`
	Scanner     Scanner       `yaml:"scanner"`
	Approval    Approval      `yaml:"approval"`
	Sources     Sources       `yaml:"sources"`
	OIDC        *OIDC         `yaml:"oidc"`
	Notify      []Destination `yaml:"notify"`
	// PublicIndex lets anyone install the skills that were published as public.
	PublicIndex bool `yaml:"public_index"`
}

// Variables names the environment variables that c refers to. A server does not start
// without those that are needed.
func (c Config) Variables() (needed, optional []string) {
	for _, d := range c.Notify {
		needed = append(needed, d.URLEnv, d.SecretEnv)
	}
	if c.OIDC != nil {
		needed = append(needed, c.OIDC.ClientSecretEnv)
	}
	if o := c.Scanner.SecondOpinion; o != nil {
		optional = append([]string{o.KeyEnv}, o.AllowEnv...)
	}
	isEmpty := func(name string) bool { return name == "" }
	return slices.DeleteFunc(needed, isEmpty), slices.DeleteFunc(optional, isEmpty)
}

// Variable returns the value of the variable that a key names, if it names one.
// People paste the secret itself there, so only what looks like a name is quoted.
func Variable(key, name string, getenv func(string) string) (string, error) {
	if name == "" {
		return "", nil
	}
	if value := strings.TrimSpace(getenv(name)); value != "" {
		return value, nil
	}
	if strings.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") != "" {
		return "", fmt.Errorf("%s names no variable that is set; it takes a name such as MY_SECRET, with no $, and not the value itself", key)
	}
	return "", fmt.Errorf("%s names %s, which is not set; set it in the server's environment", key, name)
}

// Ceiling is the level that no token's ceiling exceeds.
func (c Config) Ceiling() skill.Level {
	if c.UserCeiling == nil {
		return skill.Confidential
	}
	return *c.UserCeiling
}

// ErrNoFile is Load's error when the file itself is absent, as opposed to one
// that it names.
var ErrNoFile = errors.New("there is no such configuration file")

// Load reads and checks the file at path.
func Load(path string) (Config, error) {
	var c Config
	data, err := os.ReadFile(path)
	if errors.Is(err, os.ErrNotExist) {
		return c, fmt.Errorf("%s: %w", path, ErrNoFile)
	} else if err != nil {
		return c, err
	}
	return parse(path, data)
}

func parse(path string, data []byte) (c Config, _ error) {
	if err := checkPasted(path, data); err != nil {
		return c, err
	}
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	decoder.KnownFields(true)
	if err := decoder.Decode(&c); err != nil && !errors.Is(err, io.EOF) {
		return c, explain(path, err)
	}
	var second yaml.Node
	if decoder.Decode(&second) == nil && second.Content[0].Tag != "!!null" {
		return c, fmt.Errorf("%s:%d: a second YAML document starts here and would be ignored; remove the --- line", path, second.Line)
	}
	dir := filepath.Dir(path)
	if err := errors.Join(c.checkPublicURL(), c.Approval.check(), c.Sources.resolve(dir), c.OIDC.resolve(),
		c.Scheduler.resolve(dir), c.Scanner.SecondOpinion.resolve(dir), checkDestinations(c.Notify)); err != nil {
		return c, fmt.Errorf("%s: %w", path, err)
	}
	return c, nil
}

func (c *Config) checkPublicURL() error {
	c.PublicURL = strings.TrimRight(c.PublicURL, "/")
	u, err := url.Parse(c.PublicURL)
	if c.PublicURL != "" && (err != nil || u.Scheme != "http" && u.Scheme != "https" || c.PublicURL != u.Scheme+"://"+u.Host) {
		return fmt.Errorf("public_url %q must be a scheme and a host, such as https://skills.example.com", c.PublicURL)
	}
	return nil
}
