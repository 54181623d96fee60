package main

import (
	"context"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/agent/connect"
	"github.com/skillbus/skillbus/services/internal/mcptools"
	"github.com/skillbus/skillbus/services/skillbus/daemon"
	"github.com/skillbus/skillbus/services/skillbus/datadir"
)

func mcpCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "mcp",
		Short: "Serve the tools for drafting and finding skills over MCP",
		Long: `Serve MCP on standard input and output, for an agent that starts this command.

Its tools check and draft skills, read their status, and search and read the
approved ones. None decides, whatever the token. The gateway serves the same
tools at /mcp.`,
		Example: `  claude mcp add --scope user skillbus -- skillbus mcp`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return mcptools.ServeStdio(cmd.Context(), func(context.Context) (mcptools.Gate, error) {
				c, err := agentClient()
				return originGate{c}, err
			})
		},
	}
}

// originGate notes which connection's agent drafted a skill, so that the same one is
// woken for it.
type originGate struct{ *client.Client }

func (g originGate) Submit(ctx context.Context, bundle *skill.Bundle, options api.SubmitOptions) (api.Receipt, error) {
	receipt, err := g.Client.Submit(ctx, bundle, options)
	if err != nil {
		return receipt, err
	}
	agent := connect.Agents
	if os.Getenv("CLAUDECODE") != "" {
		agent = connect.Claude
	}
	data := datadir.Default()
	all, _ := connect.Connections(string(data)) // serve reports the fault
	if i := slices.IndexFunc(all, func(c connect.Connection) bool { return c.Agent == agent && c.Project == "" }); i >= 0 {
		daemon.RecordOrigin(data, all[i].Skills, receipt)
	}
	return receipt, nil
}
