package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/services/skillbus/render"
	"github.com/skillbus/skillbus/services/skillbus/term"
)

type fleetOptions struct {
	query       api.FleetQuery
	asJSON, use bool
	forget      string
}

func fleetCommand() *cobra.Command {
	var o fleetOptions
	cmd := &cobra.Command{
		Use:   "fleet [NAME]",
		Short: "Show which machines hold which versions, and which are behind or silent",
		Long: `List each skills folder that a machine syncs, by that machine's own last report.

With a skill's name, list the machines that hold it or should, and after a revocation
those that have yet to confirm it. With an agent's name, list that agent's machines.`,
		Example: `  skillbus fleet
  skillbus fleet notion-tasks
  skillbus fleet --only silent --json
  skillbus fleet --use`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeSkill,
		PreRunE: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 && (o.use || o.forget != "") {
				return invalid(errors.New("--use and --forget take no NAME; leave it out"))
			}
			return nil
		},
		RunE: asOwner(func(ctx context.Context, c *client.Client, args []string) error {
			switch {
			case o.forget != "":
				return o.forgetMachine(ctx, c)
			case o.use:
				return o.showUse(ctx, c)
			case len(args) > 0:
				o.query.Skill = args[0]
			}
			return o.showMachines(ctx, c)
		}),
	}
	cmd.Flags().StringVar((*string)(&o.query.Only), "only", "", "only the machines that are behind, silent, ungated or unconfirmed")
	cmd.Flags().StringVar(&o.query.Agent, "agent", "", "only the machines of the agent with this `NAME`")
	cmd.Flags().BoolVar(&o.use, "use", false, "list the active skills by their use, the unused first")
	cmd.Flags().StringVar(&o.forget, "forget", "", "take the machine with this `ID` out of the fleet, until it reports again")
	cmd.Flags().BoolVar(&o.asJSON, "json", false, "print JSON")
	cmd.MarkFlagsMutuallyExclusive("use", "forget", "only")
	cmd.MarkFlagsMutuallyExclusive("use", "forget", "agent")
	return cmd
}

func (o fleetOptions) showMachines(ctx context.Context, c *client.Client) error {
	fleet, err := wholeFleet(ctx, c, o.query)
	if api.CodeOf(err) == api.NotFound && o.query.Skill != "" && o.query.Agent == "" {
		ofAgent, agentErr := wholeFleet(ctx, c, api.FleetQuery{Agent: o.query.Skill, Only: o.query.Only})
		if agentErr == nil && ofAgent.Counts.All > 0 {
			fleet, err = ofAgent, nil
		}
	}
	if err != nil {
		return err
	}
	if o.asJSON {
		return term.PrintJSON(fleet.Machines)
	}
	return render.Fleet(fleet)
}

func wholeFleet(ctx context.Context, c *client.Client, q api.FleetQuery) (api.Fleet, error) {
	q.Limit = api.MaxPage
	all, err := c.Fleet(ctx, q)
	for page := all; err == nil && page.Next != ""; {
		q.After = page.Next
		page, err = c.Fleet(ctx, q)
		all.Machines = append(all.Machines, page.Machines...)
	}
	return all, err
}

func (o fleetOptions) showUse(ctx context.Context, c *client.Client) error {
	use, err := c.FleetUse(ctx)
	if err != nil {
		return err
	}
	if o.asJSON {
		return term.PrintJSON(use.Skills)
	}
	return render.FleetUse(use.Skills)
}

func (o fleetOptions) forgetMachine(ctx context.Context, c *client.Client) error {
	m, err := c.ForgetMachine(ctx, o.forget)
	if err != nil {
		return err
	}
	if o.asJSON {
		return term.PrintJSON(m)
	}
	fmt.Println("forgot", render.MachineName(m))
	return nil
}
