package config

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/policy"
	"github.com/skillbus/skillbus/pkg/scan"
)

// Scanner is the scanner section.
type Scanner struct {
	scan.Config   `yaml:",inline"`
	SecondOpinion *SecondOpinion `yaml:"second_opinion"`
}

// SecondOpinion names the owner's model: a command, or an OpenAI-compatible endpoint.
// Load makes its paths absolute, and fills in the defaults.
type SecondOpinion struct {
	Command   []string `yaml:"command"`
	AllowHost []string `yaml:"allow_host"`
	AllowEnv  []string `yaml:"allow_env"`
	AllowRead []string `yaml:"allow_read"`

	URL    string `yaml:"url"`
	Model  string `yaml:"model"`
	KeyEnv string `yaml:"key_env"`

	Timeout      time.Duration `yaml:"timeout"`
	CallsPerHour int           `yaml:"calls_per_hour"`
}

// resolve checks the section of a file in dir.
func (o *SecondOpinion) resolve(dir string) error {
	if o == nil {
		return nil
	}
	o.Timeout, o.CallsPerHour = cmp.Or(o.Timeout, 3*time.Minute), cmp.Or(o.CallsPerHour, 500)
	var err error
	switch {
	case o.Timeout < 0 || o.CallsPerHour < 0:
		err = errors.New("timeout and calls_per_hour must be above zero")
	case (len(o.Command) == 0) == (o.URL == ""):
		err = errors.New("give either a command, such as [my-model, --quiet], or a url and a model")
	case o.URL != "":
		err = o.checkEndpoint()
	default:
		err = o.resolveCommand(dir)
	}
	if err != nil {
		return fmt.Errorf("scanner.second_opinion: %w", err)
	}
	return nil
}

func (o *SecondOpinion) checkEndpoint() error {
	switch u, err := url.Parse(o.URL); {
	case err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.User != nil || u.RawQuery != "":
		return errors.New("url must be like https://api.example.com/v1, with no password or query; name a key's variable in key_env")
	case o.Model == "":
		return errors.New("a url needs a model; add the name that the endpoint knows it by")
	case len(o.AllowHost)+len(o.AllowEnv)+len(o.AllowRead) > 0:
		return errors.New("allow_host, allow_env and allow_read are for a command; remove them")
	case o.KeyEnv != "":
		return checkVariable("key_env", o.KeyEnv)
	}
	return nil
}

func (o *SecondOpinion) resolveCommand(dir string) (err error) {
	if o.Model+o.KeyEnv != "" {
		return errors.New("model and key_env are for a url; give a command its model as an argument, and its key with allow_env")
	}
	if o.Command[0] == "" {
		return errors.New("the command's first word is empty; name a program")
	}
	if filepath.Base(o.Command[0]) != o.Command[0] {
		if o.Command[0], err = absolute(dir, o.Command[0]); err != nil {
			return err
		}
	}
	for i, host := range o.AllowHost {
		allowed, err := policy.Normalize(events.Permission{Kind: events.GrantHost, Value: host})
		if err != nil {
			return fmt.Errorf("allow_host: %w", err)
		}
		// An address keeps its port, which holds the command to one service on this machine.
		if _, err := netip.ParseAddrPort(host); err != nil {
			o.AllowHost[i] = allowed.Value
		}
	}
	for _, name := range o.AllowEnv {
		if err := checkVariable("allow_env", name); err != nil {
			return err
		}
	}
	for i, path := range o.AllowRead {
		if o.AllowRead[i], err = absolute(dir, path); err != nil {
			return err
		}
	}
	return nil
}

// checkVariable does not repeat the name, which may be a key pasted in its place.
func checkVariable(key, name string) error {
	notInName := func(r rune) bool { return r != '_' && (r < '0' || r > '9') && (r|0x20 < 'a' || r|0x20 > 'z') }
	if name == "" || strings.ContainsFunc(name, notInName) || strings.HasPrefix(strings.ToUpper(name), "SKILLBUS_") {
		return fmt.Errorf("%s takes a variable's name, not its value, and none that starts with SKILLBUS_", key)
	}
	return nil
}

// absolute reads a path that is relative to dir, or to ~.
func absolute(dir, path string) (string, error) {
	if rest, inHome := strings.CutPrefix(filepath.ToSlash(path), "~/"); inHome {
		home, err := os.UserHomeDir()
		return filepath.Join(home, rest), err
	}
	if filepath.IsAbs(path) {
		return filepath.Clean(path), nil
	}
	return filepath.Abs(filepath.Join(dir, path))
}
