package runner

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/policy"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/agent/sandbox"
)

// A job turns one run's grant into a command, and runs it.
type job struct {
	*Runner
	run   api.Run
	grant api.Grant
	// temp is read-only to the command. It holds the skill's files.
	temp    string
	command sandbox.Command
	printed *masker
	// denied holds the tools and hosts that the agent says it was not allowed.
	denied events.Reach
}

// execute returns once the command has ended. What it reached is then in j.
func (j *job) execute(ctx context.Context) error {
	bundle, err := retry(ctx, func() (*skill.Bundle, error) { return j.Client.Download(ctx, j.run.Skill, j.run.Digest) })
	if err != nil {
		return err
	}
	j.grant, err = retry(ctx, func() (api.Grant, error) { return j.Client.RunGrant(ctx, j.run.Skill, j.run.ID) })
	if api.CodeOf(err) == api.Conflict {
		return stopCause{events.Stopped, err.Error()}
	} else if err != nil {
		return err
	}
	var remove func()
	if j.temp, remove, err = sandbox.TempDir(); err != nil {
		return err
	}
	defer remove()
	if err := j.buildCommand(bundle); err != nil {
		return err
	}
	if isClaude(j.command.Args[0]) {
		err = j.runClaude(ctx)
	} else {
		err = j.start(ctx)
	}
	if !errors.As(err, new(*exec.ExitError)) {
		return err
	}
	j.explainFailure(bundle)
	return fmt.Errorf("the command ended with %w", err)
}

// buildCommand fills in the command. The version is unpacked afresh, so that what runs
// is what was approved, whatever has become of any installed copy.
func (j *job) buildCommand(bundle *skill.Bundle) error {
	bare := skill.BareName(j.run.Skill)
	dir := filepath.Join(j.temp, bare)
	if err := bundle.Write(dir); err != nil {
		return err
	}
	args, err := j.Command(j.run)
	if err != nil {
		return err
	}
	args = slices.Clone(args)
	for i := 1; i < len(args); i++ {
		args[i] = strings.ReplaceAll(args[i], DirPlaceholder, dir)
	}
	j.command = sandbox.Command{
		Args: args,
		Env: []string{
			"SKILLBUS_SKILL=" + j.run.Skill, "SKILLBUS_SKILL_DIR=" + dir, "SKILLBUS_DIGEST=" + j.run.Digest,
			"SKILLBUS_RUN=" + j.run.ID, "SKILLBUS_SCHEDULED_FOR=" + j.run.ScheduledFor.Format(time.RFC3339),
		},
		Needs: append(absoluteAll(j.Access.Read), j.temp),
		Read:  absoluteAll(j.grant.Read), Write: absoluteAll(j.grant.Write),
		Proxy: &sandbox.Proxy{Hosts: slices.Concat(j.grant.Domains, j.Access.Hosts), AnyHost: j.grant.Unconfined},
		Stdin: strings.NewReader(j.prompt(bundle, dir)), Stdout: j.printed, Stderr: j.printed,
	}
	if err := j.requireConsent(folderAndSecretAsks(j.grant)); err != nil {
		return err
	}
	for _, name := range j.grant.Secrets {
		if err := policy.CheckSecretName(name); err != nil {
			return err
		}
		value := j.passVariable(name)
		if value == "" {
			return fmt.Errorf("the secret %s is granted but has no value; on the runner's machine, run: skillbus secret set %[1]s", name)
		}
		j.printed.add(name, value)
	}
	for _, name := range j.Access.Env {
		j.passVariable(name)
	}
	return nil
}

// passVariable gives the command a variable, if it has a value here, and returns that.
func (j *job) passVariable(name string) string {
	value, isSecret := SecretsIn(j.Data).LookUp(name, j.Env)
	if value != "" {
		j.command.Env = append(j.command.Env, name+"="+value)
	}
	if isSecret || credentialName().MatchString(name) {
		j.printed.add(name, value)
	}
	return value
}

func (j *job) start(ctx context.Context) error {
	c := j.command
	if j.Access.NoSandbox {
		j.printed.addInherited(j.Env)
		c.Env = slices.Concat(j.Env, c.Env, []string{"SKILLBUS_URL=" + j.Client.URL()})
		return c.RunUnconfined(ctx)
	}
	var err error
	if c.Protected, err = j.protected(); err != nil {
		return err
	}
	c.Dir = filepath.Join(j.Data, "work", url.PathEscape(j.run.Skill))
	if err := prepareWorkingFolder(c.Dir); err != nil {
		return fmt.Errorf("the skill's working folder cannot be used: %w; set SKILLBUS_DATA to a folder that the runner may write", err)
	}
	token := rand.Text()
	c.Env = append(c.Env, "SKILLBUS_TOKEN="+token)
	c.Proxy.Self, c.Proxy.SelfVariable = j.runAPI(token), "SKILLBUS_URL"
	defer j.disarmNewAgentFiles(agentFilesIn(c.Write))
	return c.Run(ctx)
}

var dotEnv = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\B\.env\b|dotenv`) })

// explainFailure adds the likely causes that the command's own error does not name.
func (j *job) explainFailure(bundle *skill.Bundle) {
	usesDotEnv := func(f skill.File) bool { return dotEnv().Match(f.Data) }
	if len(j.grant.Secrets) == 0 && slices.ContainsFunc(bundle.Files, usesDotEnv) {
		j.note("a scheduled run has no .env file. For each variable in it, run skillbus secret set NAME on the runner's machine, "+
			"and skillbus grant %s --secret NAME; the skill then finds it in its environment", j.run.Skill)
	}
	if j.Access.NoSandbox {
		return
	}
	for _, arg := range j.command.Args[1:] {
		info, err := os.Stat(arg)
		allowed := slices.ContainsFunc(j.command.Needs, func(dir string) bool { return sandbox.Within(arg, dir) })
		if err == nil && info.Mode().IsRegular() && !allowed {
			j.note("if the command could not read %s, give its full path, and name it in --allow-read or --wake-allow-read", arg)
		}
	}
}

// note adds a line of our own to the output.
func (j *job) note(format string, args ...any) {
	fmt.Fprintf(j.printed, "\nskillbus: "+format+"\n", args...)
}

func (j *job) reach() events.Reach {
	reach := j.denied
	if proxy := j.command.Proxy; proxy != nil {
		reach.ReachedHosts = j.printed.names(proxy.Reached())
		reach.BlockedHosts = addNames(proxy.Blocked(), reach.BlockedHosts...)
	}
	reach.BlockedHosts, reach.RefusedTools = j.printed.names(reach.BlockedHosts), j.printed.names(reach.RefusedTools)
	return reach
}
