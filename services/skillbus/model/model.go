// Package model connects the second opinion to the model that skillbus.yaml names.
package model

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/skillbus/skillbus/services/agent/runner"
	"github.com/skillbus/skillbus/services/agent/sandbox"
	"github.com/skillbus/skillbus/services/internal/config"
	"github.com/skillbus/skillbus/services/scanner/opinion"
	"github.com/skillbus/skillbus/services/skillbus/datadir"
)

// maxErrorText is how much of a failed command's last line is passed on.
const maxErrorText = 200

type model struct {
	config.SecondOpinion
	data datadir.Dir
}

// NewReader returns nil if c is. A key or a program that is missing is the failure
// of each call, so that the gate stays up and shows the cause.
func NewReader(c *config.SecondOpinion, data datadir.Dir) *opinion.Reader {
	if c == nil {
		return nil
	}
	m := model{*c, data}
	ask := m.askEndpoint
	if c.URL == "" {
		ask = m.runCommand
	}
	settings, _ := json.Marshal(c) // It holds only strings and numbers.
	digest := fmt.Sprintf("sha256:%x", sha256.Sum256(settings))
	return opinion.NewReader(ask, opinion.Options{Digest: digest, Timeout: c.Timeout, CallsPerHour: c.CallsPerHour})
}

// variable returns what skillbus secret set keeps for a name, or else the environment's value.
func (m model) variable(name string) string {
	if m.data == "" {
		return os.Getenv(name)
	}
	value, _ := runner.SecretsIn(string(m.data)).LookUp(name, os.Environ())
	return value
}

func (m model) askEndpoint(ctx context.Context, prompt string) (string, error) {
	endpoint := opinion.Endpoint{URL: m.URL, Model: m.Model}
	if m.KeyEnv != "" {
		if endpoint.Key = m.variable(m.KeyEnv); endpoint.Key == "" {
			return "", fmt.Errorf("%s, which key_env names, is not set; keep it with skillbus secret set %[1]s", m.KeyEnv)
		}
	}
	answer, err := endpoint.Ask(ctx, prompt)
	if err != nil {
		return "", errors.New(redact(err.Error(), endpoint.Key))
	}
	return redact(answer, endpoint.Key), nil
}

func (m model) runCommand(ctx context.Context, prompt string) (string, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stdout, stderr := &boundedBuffer{onFull: cancel}, &boundedBuffer{onFull: func() {}}
	command := sandbox.Command{
		Args: m.Command, Needs: m.AllowRead, Proxy: &sandbox.Proxy{Hosts: m.AllowHost},
		// Claude Code would otherwise add any file that a skill names as @path to the
		// prompt, even with no tools. A command may start it by any name.
		Env:   []string{"CLAUDE_CODE_DISABLE_ATTACHMENTS=1", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1"},
		Stdin: strings.NewReader(prompt), Stdout: stdout, Stderr: stderr,
	}
	if m.data != "" {
		command.Protected = []string{string(m.data)}
	}
	var values []string
	for _, name := range m.AllowEnv {
		if value := m.variable(name); value != "" {
			command.Env, values = append(command.Env, name+"="+value), append(values, value)
		}
	}
	err := command.Run(ctx)
	if stdout.isFull() {
		return stdout.String(), nil // The reader refuses it for its size.
	}
	if err == nil {
		return redact(stdout.String(), values...), nil
	}
	why := "the command failed: " + err.Error()
	if blocked := command.Proxy.Blocked(); len(blocked) > 0 {
		why += "; it was blocked from " + strings.Join(blocked[:min(len(blocked), 3)], ", ") + ", which allow_host does not list"
	}
	if len(m.AllowEnv) > 0 && len(values) == 0 {
		why += "; no variable in allow_env is set, so keep its key with skillbus secret set NAME"
	}
	// Claude Code, for one, reports its errors on standard output.
	if printed := cmp.Or(strings.TrimSpace(stderr.String()), strings.TrimSpace(stdout.String())); printed != "" {
		printed = redact(printed, values...)
		why += fmt.Sprintf("; it said: %.*s", maxErrorText, printed[strings.LastIndexByte(printed, '\n')+1:])
	}
	return "", errors.New(why)
}

// redact takes the model's own keys out of text that a skill's author will read.
// A short value, such as 1, is a setting.
func redact(text string, values ...string) string {
	const shortestKey = 8
	for _, value := range values {
		if len(value) >= shortestKey {
			text = strings.ReplaceAll(text, value, "****")
		}
	}
	return text
}

// boundedBuffer discards what is written once it holds more than an answer may.
type boundedBuffer struct {
	kept   bytes.Buffer
	onFull func()
}

func (b *boundedBuffer) Write(p []byte) (int, error) {
	if !b.isFull() {
		b.kept.Write(p)
	}
	if b.isFull() {
		b.onFull()
	}
	return len(p), nil
}

func (b *boundedBuffer) isFull() bool   { return b.kept.Len() > opinion.MaxAnswer }
func (b *boundedBuffer) String() string { return b.kept.String() }
