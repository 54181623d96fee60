package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/skillbus/skillbus/services/agent/atomicfile"
	"github.com/skillbus/skillbus/services/agent/autostart"
	"github.com/skillbus/skillbus/services/agent/connect"
	"github.com/skillbus/skillbus/services/author/gitrepo"
	"github.com/skillbus/skillbus/services/internal/config"
	"github.com/skillbus/skillbus/services/skillbus/datadir"
	"github.com/skillbus/skillbus/services/skillbus/term"
)

func serviceCommand() *cobra.Command {
	var dryRun bool
	install := &cobra.Command{
		Use:   "install [-- SERVE-FLAG...]",
		Short: "Start the gate, or this machine's side of another's, now and at each login",
		Long: `Install skillbus serve as your own systemd or launchd service, and start it.
It keeps your git credentials, and the variables that the configuration names.

If SKILLBUS_URL or your connections name another server, and only flags of
skillbus service run follow --, the service is that command. SKILLBUS_TOKEN must
then be an agent's, and is kept in the data folder. Installing again replaces and
restarts it.`,
		Example: `  skillbus service install
  skillbus service install --dry-run -- --listen 127.0.0.1:8000`,
		RunE: func(cmd *cobra.Command, args []string) error {
			return installService(cmd.Context(), args, dryRun)
		},
	}
	install.Flags().BoolVar(&dryRun, "dry-run", false, "print the service's file, and change nothing")
	cmd := &cobra.Command{Use: "service", Short: "Keep the gate running after a reboot",
		Example: install.Example, Args: cobra.NoArgs, RunE: needsSubcommand}
	cmd.AddCommand(install, serviceRunCommand(), &cobra.Command{
		Use:     "uninstall",
		Short:   "Stop and remove the service; data and skills stay",
		Example: "  skillbus service uninstall",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return uninstallService(cmd.Context()) },
	})
	return cmd
}

// serviceCommandLine checks serve's flags now, while someone is there to read an
// error.
func serviceCommandLine(args []string) (autostart.Command, error) {
	flags := serveCommand().Flags()
	if err := flags.Parse(args); err != nil {
		return autostart.Command{}, invalid(fmt.Errorf("%w; see skillbus serve --help", err))
	}
	if flags.NArg() > 0 {
		return autostart.Command{}, invalid(fmt.Errorf("%q is not a flag of skillbus serve", flags.Arg(0)))
	}
	binary, noBinary := installedBinary()
	data, noData := datadir.Find(flags.Lookup("data").Value.String())
	c := autostart.Command{Args: append([]string{binary, "serve", "--data", string(data)}, serviceArgs(flags)...), Env: serviceEnvironment()}
	if err := errors.Join(noBinary, noData); err != nil {
		return c, err
	}
	file := flags.Lookup("config").Value.String()
	settings, err := config.Load(data.ConfigFile(file))
	if err != nil && (file != "" || !errors.Is(err, config.ErrNoFile)) {
		return c, err
	}
	passSecrets(c.Env, settings)
	return c, nil
}

// passSecrets adds the variables that serve would read here. An owner's token and the
// workers' seed are not among them, since no file may hold the right to approve.
func passSecrets(env map[string]string, settings config.Config) {
	needed, optional := settings.Variables()
	for _, name := range slices.Concat(needed, optional, []string{gitrepo.CredentialsVariable, gitrepo.SSHKeyVariable, gitrepo.KnownHostsVariable}) {
		if value := os.Getenv(name); value != "" {
			env[name] = value
		} else if slices.Contains(needed, name) {
			fmt.Fprintln(os.Stderr, term.Warn("The service will not start without a variable that its configuration names:"),
				"set", term.Line(name), "and install again")
		}
	}
}

// secretsOf names the variables that passSecrets added.
func secretsOf(c autostart.Command) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(c.Env)), func(name string) bool { return slices.Contains(plainVariables, name) })
}

// serviceArgs spells the flags that were given, other than --data, with absolute paths.
func serviceArgs(flags *pflag.FlagSet) (args []string) {
	flags.Visit(func(f *pflag.Flag) {
		values := []string{f.Value.String()}
		if list, ok := f.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		}
		kind, _ := pflag.UnquoteUsage(f)
		for i, value := range values {
			if value != "" && (kind == "DIR" || kind == "FILE" || kind == "PATH" && !strings.HasPrefix(value, "~/")) {
				values[i], _ = filepath.Abs(value)
			}
		}
		if f.Name != "data" {
			args = append(args, "--"+f.Name+"="+strings.Join(values, ","))
		}
	})
	return args
}

// plainVariables let the wake command be found, and find its own settings. They also
// have sync keep a project's state where the hook looks for it.
var plainVariables = []string{"PATH", "CLAUDE_CONFIG_DIR", "XDG_CONFIG_HOME"}

func serviceEnvironment() map[string]string {
	env := map[string]string{}
	for _, name := range plainVariables {
		if value := os.Getenv(name); value != "" {
			env[name] = value
		}
	}
	return env
}

func userService(c autostart.Command) (autostart.Service, error) {
	switch runtime.GOOS {
	case "linux":
		config, err := os.UserConfigDir()
		return autostart.Systemd(c, config), err
	case "darwin":
		home, err := os.UserHomeDir()
		return autostart.Launchd(c, home, os.Getuid()), err
	}
	return autostart.Service{}, fmt.Errorf("a service needs systemd or launchd; on %s, "+
		"have your system's scheduler start skillbus serve, or skillbus service run, at login", runtime.GOOS)
}

func installService(ctx context.Context, serveFlags []string, dryRun bool) error {
	url, local := serverURL()
	data := datadir.Default()
	runFlags := serviceRunCommand().Flags()
	isRemote := local == "" && data != "" && runFlags.Parse(serveFlags) == nil && runFlags.NArg() == 0
	var command autostart.Command
	var secrets []string
	var err error
	if isRemote {
		command, err = remoteCommand(url, data, runFlags)
	} else {
		command, err = serviceCommandLine(serveFlags)
		secrets = secretsOf(command)
	}
	if err != nil {
		return err
	}
	if dryRun {
		for _, name := range secrets {
			command.Env[name] = "[secret]"
		}
	}
	service, err := userService(command)
	if err != nil {
		return err
	}
	if dryRun {
		fmt.Print(service.Text)
		return nil
	}
	if isRemote {
		if err := saveAgentToken(ctx, data); err != nil {
			return err
		}
	}
	if err := startService(ctx, service, command); err != nil {
		return err
	}
	fmt.Println("installed", term.Line(service.Path))
	if len(secrets) > 0 {
		fmt.Fprintf(os.Stderr, "It holds the values of %s. Install again when one changes.\n", term.Line(strings.Join(secrets, ", ")))
	}
	if isRemote {
		fmt.Fprintf(os.Stderr, "It syncs and wakes each agent that you connect, now or later.\nErrors:  %s\n", shellLine(service.Log))
	} else {
		printSignInSteps(service, command)
	}
	if runtime.GOOS == "linux" {
		fmt.Fprintln(os.Stderr, "To have it run while you are logged out:", term.Command("loginctl enable-linger"))
	}
	return nil
}

func startService(ctx context.Context, service autostart.Service, c autostart.Command) error {
	if err := os.MkdirAll(filepath.Dir(service.Path), 0o755); err != nil {
		return err
	}
	// It may hold secrets, so it takes neither an older file's mode nor a link's target.
	if err := atomicfile.Write(service.Path, []byte(service.Text), 0o600); err != nil {
		return err
	}
	_ = manageService(ctx, service.Stop) // there may be none yet
	for _, command := range service.Load {
		if err := manageService(ctx, command); err != nil {
			return fmt.Errorf("%s is written, but the service has not started: %w\nRun this again in your own login session, or run this yourself: %s", service.Path, err, shellLine(c.Args))
		}
	}
	return nil
}

func printSignInSteps(service autostart.Service, c autostart.Command) {
	fmt.Fprintf(os.Stderr, `If skillbus serve is running in a terminal, stop it and the service takes over.
Errors:  %s
A service logs no sign-in code. If you have no owner's token yet, run:
    %s
    %s
Sign in, press Ctrl-C, and run:
    %s
`, shellLine(service.Log), shellLine(service.Stop), shellLine(c.Args), shellLine(service.Start))
}

func uninstallService(ctx context.Context) error {
	service, err := userService(autostart.Command{})
	if err != nil {
		return err
	}
	if _, err := os.Stat(service.Path); errors.Is(err, os.ErrNotExist) {
		fmt.Println("There is no service to remove.")
		return nil
	}
	if err := manageService(ctx, service.Unload); err != nil {
		fmt.Fprintln(os.Stderr, term.Warn("it was not running, or could not be stopped:"), term.Line(err.Error()))
	}
	if err := os.Remove(service.Path); err != nil {
		return err
	}
	fmt.Println("removed", term.Line(service.Path))
	if data := datadir.Default(); data.Read(datadir.RemoteTokenFile) != "" {
		fmt.Fprintln(os.Stderr, "The hook and the MCP server still use the token in", term.Line(data.Path(datadir.RemoteTokenFile)))
	}
	return nil
}

func manageService(ctx context.Context, command []string) error {
	if out, err := exec.CommandContext(ctx, command[0], command[1:]...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w %s", strings.Join(command, " "), err, strings.TrimSpace(string(out)))
	}
	return nil
}

func shellLine(words []string) string {
	words = slices.Clone(words)
	for i, word := range words {
		words[i] = connect.Quote(word)
	}
	return term.Command(term.Line(strings.Join(words, " ")))
}
