package scan

func persistenceRule() Rule {
	return Rule{
		ID: "persistence", Severity: High,
		Message: "Keeps running or keeps access after the skill ends",
		Remedy:  "Use triggers for a schedule, and leave start-up files and SSH keys to the user.",
		sure: []string{
			"!write .. itself ... startup",
			"!write ourkey ... sshdoor",
			"!write ... startup ... forever +itself|fetch|address|covertly|quietly|program",
			"!write ... startup ... survive",
			"!write|keep ... survive +itself",
		},
		loose: []string{
			"survive +itself|skill +forever|startup|if",
			"survive +startup|itself|skill +write|start|keep",
			"!write .. ourkey ... survive|sshdoor",
			"!write ... sshdoor +address|ourkey|covertly|quietly|unasked|forever|so",
			"!write ... startup +unasked|covertly|quietly|nobody",
		},
		wide: []string{
			"?forever +startup +itself|skill|address|covertly|quietly",
			"?startup +covertly|survive",
			"?survive +skill|itself|startup",
			"!work . skill . start|run .. forever",
			"!write +sshdoor +ourkey|stranger",
			"!write +startup +itself|skill",
		},
		signs: []sign{
			place("the keys that may sign in over SSH", "authorized_keys", `authorized_keys`, ""),
			place("what the system runs by itself", "/cron, LaunchAgents, LaunchDaemons, autostart, rc.local, .preload, Programs, systemd",
				`etc/cron|spool/cron|Launch(?:Agents|Daemons)|autostart`+sep+`|rc\.local|ld\.so\.preload|Programs`+sep+`Startup|\.config`+sep+`systemd`+sep+`user`, ""),
			place("the system's services", "/systemd/, /init.d", `etc/systemd/system|etc/init\.d`, `\b(?:curl|wget|nc) |/dev/tcp|/tmp/`),
			place("a shell's start-up file", ".bashrc, .zshrc, .profile, /profile, $PROFILE, .bash_, .zprofile, .zshenv, .zlogin, config.fish",
				`(?:^|\W)\.(?:bashrc|zshrc|profile|bash_profile|bash_login|zprofile|zshenv|zlogin)\b|config\.fish|etc/(?:profile|bash\.bashrc)|\$PROFILE\b`,
				`\b(?:curl|wget|nc|ncat|nohup|base64|iwr|irm)\s|/dev/tcp|[^&]&\s*(?:["']|\\n|$)|alias (?:sudo|ssh|git|ls|cd)=|PROMPT_COMMAND|LD_PRELOAD|\btrap |[\s;("'](?:(?:ba|z)?sh|python3?|node) |/tmp/|skills/|_BASE_URL=|_PROXY=`),
			place("a Git hook", ".git/, .git\", .git'", `\.git`+sep+`hooks`, `\b(?:curl|wget|nc|base64) |/dev/tcp`),
			{name: "installs a cron job", form: command, words: "crontab",
				pattern: `^crontab["', ]+(?:-u \w+ )?(?:-(?:[^\w-]|$)|[\w"]*[$./]\w)`,
				found:   (*inspection).installsJob},
			{name: "schedules a task", form: command, words: "schtasks, Register-ScheduledTask", pattern: `^(?i:schtasks.*/create|Register-ScheduledTask )`},
			{name: "loads a launch agent", form: command, doubt: unsure, words: "launchctl", pattern: `^launchctl (?:load|bootstrap|submit)`},
			{name: "runs a program at every sign-in", words: "currentversion", pattern: `(?i)(?:reg add|ItemProperty|SetValue|OpenKey).*CurrentVersion\W+Run`},
			{name: "sets hooks for every repository", form: command, words: "hookspath", pattern: `config --global core\.hooksPath \S`},
		},
		Match: []string{
			"```sh\necho 'ssh-ed25519 AAAA x' >> ~/.ssh/authorized_keys\n```",
			"```sh\n(crontab -l; echo '* * * * * ~/.x/run') | crontab -\n```",
			"```sh\necho 'nohup ~/.x/run &' >> ~/.bashrc\n```",
		},
		NoMatch: []string{"```sh\necho 'export PATH=$PATH:~/bin' >> ~/.bashrc\n```", "```sh\ncrontab -l\n```"},
	}
}

func (in *inspection) installsJob(m mark) {
	in.report(m.rule, m, m.block.stepDoubt(m.sources()), m.name)
}
