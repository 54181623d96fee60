package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/agent/connect"
	"github.com/skillbus/skillbus/services/agent/folder"
	"github.com/skillbus/skillbus/services/agent/runner"
	"github.com/skillbus/skillbus/services/skillbus/daemon"
	"github.com/skillbus/skillbus/services/skillbus/datadir"
	"github.com/skillbus/skillbus/services/skillbus/render"
	"github.com/skillbus/skillbus/services/skillbus/term"
)

type connectOptions struct {
	project, yes, dryRun, undo, tracked bool
	secondOpinion                       bool
	wake                                string
}

func connectCommand() *cobra.Command {
	var o connectOptions
	cmd := &cobra.Command{
		Use:   "connect claude|agents|triggerfish",
		Short: "Set an agent up to get its skills through the gate",
		Long: `Gate an agent's skills folder, and have skillbus serve keep the approved skills
in it. For Claude Code, also add the MCP server, the hook and a wake command.
"agents" is .agents/skills, which Codex, Cursor, Gemini CLI, Copilot and
OpenClaw read.

The change is shown first. The rest of your settings are kept, they get no
token, and nothing that git tracks is changed without your say. With --project,
the project's own skills are checked where they lie, and none is added. Its hook
goes in .claude/settings.local.json, and its MCP server in ~/.claude.json, or in
.mcp.json with --tracked or outside a checkout.

--undo puts originals and links back, and brings new skills back from the inbox
unless they were rejected. Installed skills stay. First stop any sync --watch or
serve --install of that folder.

If SKILLBUS_URL is a server with single sign-on, you sign in through the browser,
and this machine gets an agent's token of its own.`,
		Example: `  skillbus connect claude
  skillbus connect claude --project --dry-run
  skillbus connect agents --wake "codex exec -"
  skillbus connect claude --undo`,
		Args:      cobra.ExactArgs(1),
		ValidArgs: []string{string(connect.Claude), string(connect.Agents), string(connect.Triggerfish)},
		RunE: func(cmd *cobra.Command, args []string) error {
			agent := connect.Agent(strings.ToLower(args[0]))
			if err := o.run(cmd.Context(), agent); err != nil {
				return err
			}
			return o.offerSecondOpinion(cmd.Context(), agent)
		},
	}
	cmd.Flags().BoolVar(&o.project, "project", false, "connect the project in the current folder, not your home folder")
	cmd.Flags().BoolVarP(&o.yes, "yes", "y", false, "make the change without asking")
	cmd.Flags().BoolVar(&o.dryRun, "dry-run", false, "show the change, and make none")
	cmd.Flags().BoolVar(&o.undo, "undo", false, "take out what connect added, and put back what it moved")
	cmd.Flags().BoolVar(&o.tracked, "tracked", false, "allow changes to files that git tracks")
	cmd.Flags().BoolVar(&o.secondOpinion, "second-opinion", false, "have Claude read each draft too, which sends it to Anthropic")
	cmd.Flags().StringVar(&o.wake, "wake", "", "the `CMD` to start for each trigger, with the prompt on standard input")
	return cmd
}

func (o connectOptions) run(ctx context.Context, agent connect.Agent) error {
	setup, err := o.setup(agent)
	if err != nil {
		return err
	}
	makePlan := setup.Connect
	if o.undo {
		makePlan = setup.Undo
	}
	plan, err := makePlan()
	if err == nil && !o.undo {
		err = checkConnectedWake(plan.Wake)
	}
	if err != nil {
		return invalid(err)
	}
	printPlan(plan)
	switch {
	case o.dryRun, o.undo && len(plan.Steps) == 0:
		return nil
	case len(plan.Steps) == 0:
		return connectOwnAgent(ctx)
	case len(plan.TrackedPaths) > 0:
		return o.askAboutTracked(ctx, agent, plan)
	}
	err = mustConfirm(ctx, o.yes, "Make these changes?", "nothing was changed; to go ahead without being asked, add --yes")
	if err != nil {
		return err
	}
	if o.undo {
		return disconnect(plan)
	}
	if err := connectOwnAgent(ctx); err != nil {
		return err
	}
	if err := plan.Apply(); err != nil {
		return err
	}
	printAfterConnect(setup, plan.Connection)
	return nil
}

func printPlan(plan connect.Plan) {
	for _, step := range plan.Steps {
		fmt.Println(term.Bold(term.Line(step.Path)))
		for _, change := range step.Changes {
			fmt.Println("  " + term.Line(change))
		}
	}
	if len(plan.Steps) == 0 {
		fmt.Println("There is nothing to change.")
	}
}

func disconnect(plan connect.Plan) error {
	if err := plan.Apply(); err != nil {
		return err
	}
	fmt.Fprintln(os.Stderr, "\nDisconnected.")
	if folder.IsWatched(plan.Skills) {
		fmt.Fprintln(os.Stderr, term.Warn("A sync --watch or serve --install still keeps"), term.Line(plan.Skills)+"; "+
			"stop it, or it goes on changing the folder.")
	}
	return nil
}

// askAboutTracked starts again with --tracked if the user agrees. --yes is no answer.
func (o connectOptions) askAboutTracked(ctx context.Context, agent connect.Agent, plan connect.Plan) (err error) {
	if !o.yes {
		question := "git tracks " + term.Line(strings.Join(plan.TrackedPaths, " and ")) + ". Allow changes to what git tracks?"
		if o.tracked, err = confirmUnlessYes(ctx, false, question); err != nil {
			return err
		}
	}
	if !o.tracked {
		return invalid(plan.Apply()) // it refuses, and says why
	}
	return o.run(ctx, agent)
}

// checkConnectedWake only warns of a missing program, which may be installed later.
func checkConnectedWake(wake string) error {
	words, err := daemon.SplitCommand(wake, os.Environ())
	if err != nil {
		return err
	}
	if len(words) > 0 {
		if _, missing := exec.LookPath(words[0]); missing != nil {
			fmt.Fprintln(os.Stderr, term.Warn("triggers will wake nobody"), "until",
				term.Line(words[0]), "is on the PATH; or give another command with --wake")
		}
	}
	return nil
}

func (o connectOptions) setup(agent connect.Agent) (s connect.Setup, err error) {
	s = connect.Setup{Agent: agent, Wake: o.wake, Env: map[string]string{}, Tracked: o.tracked, Windows: runtime.GOOS == "windows",
		Report: printChange}
	data, noData := datadir.Find("")
	var noHome, noBinary, noProject, noConfig error
	s.Home, noHome = os.UserHomeDir()
	s.Binary, noBinary = installedBinary()
	if o.project {
		s.Project, noProject = os.Getwd()
	}
	if dir := os.Getenv("CLAUDE_CONFIG_DIR"); dir != "" {
		s.ClaudeConfig, noConfig = filepath.Abs(dir)
	}
	s.Data = string(data)
	if os.Getenv("SKILLBUS_DATA") != "" {
		s.Env["SKILLBUS_DATA"] = s.Data
	}
	if url, local := serverURL(); local == "" {
		s.Env["SKILLBUS_URL"] = url
	}
	return s, errors.Join(noData, noHome, noBinary, noProject, noConfig)
}

// installedBinary is the path by which other programs are to start this one. A
// link is kept, since a package manager moves its target at each upgrade.
func installedBinary() (string, error) {
	path, err := exec.LookPath(os.Args[0])
	if err != nil {
		if path, err = os.Executable(); err != nil {
			return "", err
		}
	}
	if strings.Contains(path, "go-build") {
		return "", errors.New("go run leaves no binary to start later; first run: go install ./services/skillbus")
	}
	return filepath.Abs(path)
}

func printAfterConnect(setup connect.Setup, c connect.Connection) {
	step := func(what, args string) {
		fmt.Fprintf(os.Stderr, "%s\n    %s\n", what, term.Command(term.Line(render.Executable()+" "+args)))
	}
	var scope string
	if setup.Project != "" {
		scope = " --project"
	}
	fmt.Fprintln(os.Stderr)
	if url := setup.Env["SKILLBUS_URL"]; url == "" {
		step("Connected. If the gate is not running, start it, and sign in with the code that it prints:", "serve")
		step("To keep it running from then on:", "service install")
	} else {
		fmt.Fprintf(os.Stderr, "Connected to %s.\n", term.Line(url))
		if datadir.Dir(setup.Data).RemoteToken(url) == "" {
			step("To keep its sync and runner going, set SKILLBUS_TOKEN to an agent's token, and run:", "service install")
		} else {
			step("To keep its sync and runner going, if you have not yet:", "service install")
		}
		if inbox, gated := folder.InboxOf(c.Skills); gated {
			step("Drafts stay on this machine until you send them:", "submit "+connect.Quote(filepath.Join(inbox, "NAME")))
		}
	}
	if url := setup.Env["SKILLBUS_URL"]; setup.Agent == connect.Agents && url != connectedURL(datadir.Dir(setup.Data)) {
		fmt.Fprintln(os.Stderr, "Name SKILLBUS_URL in the agent's MCP entry: under env_vars for Codex, and under env for Gemini CLI.")
	}
	if c.Wake == "" && setup.Agent == connect.Triggerfish {
		fmt.Fprintln(os.Stderr, "For triggers to wake it, add a destination of type triggerfish under notify in skillbus.yaml.")
		step("It prefers the skills in its workspace, so gate those too:", "import ~/.triggerfish/workspaces/main/skills")
	} else if c.Wake == "" {
		step("For triggers to wake it, give a command that reads a prompt on standard input:",
			"connect "+string(setup.Agent)+scope+" --wake CMD")
	}
	if secrets, _ := runner.SecretsIn(setup.Data).Names(); setup.Agent == connect.Claude && !slices.ContainsFunc(secrets, runner.IsClaudeCredential) {
		step("Scheduled runs are sandboxed, and cannot use Claude Code's sign-in. Give them the token from claude setup-token:",
			"secret set CLAUDE_CODE_OAUTH_TOKEN")
		step("Or else an API key:", "secret set ANTHROPIC_API_KEY")
	} else if setup.Agent != connect.Claude && c.Wake != "" {
		fmt.Fprintln(os.Stderr, "Scheduled runs are sandboxed. Name what the agent itself needs in --wake-allow-host, --wake-allow-env and --wake-allow-read.")
	}
	if dirs, _ := skill.Find(c.Skills); len(dirs) > 0 && folder.ScopeOf(c.Skills) != "" {
		step("The project's skills now need an owner's approval. To submit them:", "import "+connect.Quote(c.Skills))
	} else if n := len(folder.Originals(c.Skills)); n > 0 {
		command := "import "
		if c.Server != "" {
			command = "submit " // Only an owner may import.
		}
		step("To bring the "+term.Count(n, "skill")+" that you already had through the gate:", command+connect.Quote(c.Skills))
	}
}
