package main

import (
	"github.com/spf13/cobra"

	"github.com/skillbus/skillbus/services/agent/runner"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/skillbus/daemon"
	"github.com/skillbus/skillbus/services/skillbus/server"
)

func serveCommand() *cobra.Command {
	var o server.Options
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the gate: every worker, on an embedded NATS server",
		Long: `Run the gate: every worker, on an embedded NATS server or on yours.

Until an owner has a token, and whenever it starts on a terminal, it prints a
one-time code to sign in with. SKILLBUS_OWNER_TOKEN, of 32 characters or more,
sets the owner's token instead.`,
		Example: `  skillbus serve
  skillbus serve --inbox ~/drafts --install ~/.claude/skills --wake "claude -p --add-dir {skill_dir}"
  skillbus serve --nats nats://nats-1:4222 --nats-creds worker.creds --only scanner`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return server.Run(cmd.Context(), o) },
	}
	flags := cmd.Flags()
	flags.StringVar(&o.DataDir, "data", "", "the data `DIR` (default: SKILLBUS_DATA, or skillbus in your configuration folder)")
	flags.StringVar(&o.ConfigFile, "config", "", "the configuration `FILE` (default: skillbus.yaml in the data folder)")
	flags.StringVar(&o.Listen, "listen", defaultListen, "`HOST:PORT` for HTTP")
	flags.StringVar(&o.TLSCert, "tls-cert", "", "serve HTTPS with the certificate in this `FILE`")
	flags.StringVar(&o.TLSKey, "tls-key", "", "the `FILE` with that certificate's key")
	o.NATS.AddFlags(flags)
	flags.StringSliceVar(&o.Roles, "only", bus.Roles(), "run only these `ROLES`")
	flags.StringVar(&o.Inbox, "inbox", "", "submit the skills written under `DIR`, as the default agent")
	flags.StringVar(&o.Install, "install", "", "keep the default agent's approved skills in `DIR`")
	flags.StringVar(&o.Wake, "wake", "", "start `CMD` for each of the default agent's triggers")
	flags.DurationVar(&o.WakeTimeout, "wake-timeout", runner.DefaultTimeout, "end a woken command that runs for longer than this")
	daemon.AddAccessFlags(flags, "wake-", &o.WakeAccess)
	return cmd
}
