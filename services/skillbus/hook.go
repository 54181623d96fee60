package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/skillbus/skillbus/services/agent/hook"
	"github.com/skillbus/skillbus/services/skillbus/datadir"
)

func hookCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "hook",
		Short: "Hold an agent to what was approved, from inside its own hooks",
		Args:  cobra.NoArgs,
		RunE:  needsSubcommand,
	}
	cmd.AddCommand(&cobra.Command{
		Use:   "claude",
		Short: "Answer one Claude Code hook event, read from standard input",
		Long: `Answer one Claude Code hook event. skillbus connect claude sets this up.

It refuses to load a gated skill that is not active or whose files have changed.
With the server away, an unchanged skill loads under its last synced grant for
72 hours, or for SKILLBUS_OFFLINE_FOR.
While a skill is in use, a tool or host that it did not declare makes Claude Code
ask the user; in a scheduled run it is denied. Otherwise it prints nothing.
As a session starts, it takes an owner's token out of the agent's shell.`,
		Example: `  echo '{"hook_event_name": "PreToolUse", "tool_name": "Skill", "tool_input": {"skill": "notion-tasks"}}' | skillbus hook claude`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			event, err := io.ReadAll(os.Stdin)
			if err != nil {
				return err
			}
			h := hookFromEnvironment()
			answer, err := h.Answer(cmd.Context(), event)
			// To Claude Code, exit status 2 blocks the action and 1 does not.
			if err != nil && h.Scheduled == "" {
				return invalid(err)
			} else if err != nil {
				return err
			}
			_, err = os.Stdout.Write(answer)
			return err
		},
	})
	return cmd
}

func hookFromEnvironment() hook.Hook {
	home, _ := os.UserHomeDir()
	cache, _ := os.UserCacheDir()
	workDir, _ := os.Getwd()
	data := datadir.Default()
	offlineFor, _ := offlineLimit() // it is then 0, and doctor says why
	// A test of the whole binary has no other way to outlast a busy machine.
	timeout, _ := time.ParseDuration(os.Getenv("SKILLBUS_TEST_HOOK_TIMEOUT"))
	return hook.Hook{
		RefusalsDir: cmp.Or(data, datadir.Dir(filepath.Join(os.TempDir(), "skillbus"))).Path("refusals"),
		OfflineFor:  offlineFor,
		Connect:     agentClient,
		TurnsDir:    filepath.Join(cmp.Or(cache, os.TempDir()), "skillbus", "turns"),
		Home:        cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(home, ".claude")),
		Project:     cmp.Or(os.Getenv("CLAUDE_PROJECT_DIR"), workDir),
		ShellScript: os.Getenv("CLAUDE_ENV_FILE"),
		Scheduled:   os.Getenv("SKILLBUS_SKILL"), ScheduledDir: os.Getenv("SKILLBUS_SKILL_DIR"),
		Run: os.Getenv("SKILLBUS_RUN"), Timeout: timeout,
	}
}

func offlineLimit() (time.Duration, error) {
	text := os.Getenv("SKILLBUS_OFFLINE_FOR")
	if text == "" {
		return hook.DefaultOfflineFor, nil
	}
	limit, err := time.ParseDuration(text)
	if err != nil || limit < 0 {
		return 0, fmt.Errorf("SKILLBUS_OFFLINE_FOR is %q, so no gated skill loads without the server; write hours, such as 24h, or 0", text)
	}
	return limit, nil
}
