// Package autostart describes a command as a user's systemd or launchd service.
//
// Both discard standard output. That is where serve prints sign-in codes, and a
// log is a file that an agent could read one from.
package autostart

import (
	"encoding/xml"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// Command is what to keep running. It is started in the home folder.
type Command struct {
	Args []string
	Env  map[string]string
}

// Service is a file to write, and the commands that act on it.
type Service struct {
	Path, Text string
	// Load must succeed once the file is written. Stop fails if nothing runs.
	Load [][]string
	Stop []string
	// Start undoes Stop, and Unload comes before the file is removed.
	Start, Unload []string
	// Log is a command that shows the service's errors.
	Log []string
}

// Files lists where this user's service is described, if there is one. Whoever can
// write there runs a command at the next login.
func Files() []string {
	home, noHome := os.UserHomeDir()
	config, noConfig := os.UserConfigDir()
	switch {
	case noHome != nil || noConfig != nil:
		return nil
	case runtime.GOOS == "darwin":
		return []string{Launchd(Command{}, home, 0).Path}
	}
	unit := Systemd(Command{}, config).Path
	return []string{unit, unit + ".d"}
}

// Systemd returns the unit, for a user whose configuration folder is config.
func Systemd(c Command, config string) Service {
	const name = "skillbus.service"
	systemctl := func(args ...string) []string { return append([]string{"systemctl", "--user"}, args...) }
	words := make([]string, len(c.Args))
	for i, arg := range c.Args {
		// Variables are expanded in arguments, though not in the program's path.
		if words[i] = systemdWord(arg); i > 0 {
			words[i] = strings.ReplaceAll(words[i], "$", "$$")
		}
	}
	var env strings.Builder
	for _, name := range slices.Sorted(maps.Keys(c.Env)) {
		env.WriteString("Environment=" + systemdWord(name+"="+c.Env[name]) + "\n")
	}
	return Service{
		Path: filepath.Join(config, "systemd", "user", name),
		Text: fmt.Sprintf(`[Unit]
Description=skillbus, the gate for agents' skills

[Service]
ExecStart=%s
%sRestart=on-failure
RestartSec=5
KillMode=mixed
StandardOutput=null
StandardError=journal

[Install]
WantedBy=default.target
`, strings.Join(words, " "), &env),
		Load: [][]string{systemctl("daemon-reload"), systemctl("enable", name), systemctl("start", name)},
		Stop: systemctl("stop", name), Start: systemctl("start", name), Unload: systemctl("disable", "--now", name),
		Log: []string{"journalctl", "--user", "--unit", name},
	}
}

func systemdWord(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "%", "%%", "\n", `\n`, "\r", `\r`).Replace(text) + `"`
}

// Launchd returns the launch agent of the user with that home folder and id.
func Launchd(c Command, home string, uid int) Service {
	const label = "com.github.skillbus"
	path, log := filepath.Join(home, "Library", "LaunchAgents", label+".plist"), filepath.Join(home, "Library", "Logs", "skillbus.log")
	domain := fmt.Sprint("gui/", uid)
	var args, env strings.Builder
	for _, arg := range c.Args {
		fmt.Fprintf(&args, "\t\t<string>%s</string>\n", xmlText(arg))
	}
	for _, name := range slices.Sorted(maps.Keys(c.Env)) {
		fmt.Fprintf(&env, "\t\t<key>%s</key><string>%s</string>\n", xmlText(name), xmlText(c.Env[name]))
	}
	start, stop := []string{"launchctl", "bootstrap", domain, path}, []string{"launchctl", "bootout", domain + "/" + label}
	return Service{
		Path: path,
		Text: fmt.Sprintf(`<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
	<key>Label</key><string>%s</string>
	<key>ProgramArguments</key>
	<array>
%s	</array>
	<key>EnvironmentVariables</key>
	<dict>
%s	</dict>
	<key>WorkingDirectory</key><string>%s</string>
	<key>RunAtLoad</key><true/>
	<key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
	<key>StandardErrorPath</key><string>%s</string>
</dict>
</plist>
`, label, &args, &env, xmlText(home), xmlText(log)),
		Load: [][]string{start}, Stop: stop, Start: start, Unload: stop,
		Log: []string{"tail", log},
	}
}

func xmlText(text string) string {
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(text)) // a Builder takes every write
	return escaped.String()
}
