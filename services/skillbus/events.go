package main

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/spf13/cobra"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/services/skillbus/render"
	"github.com/skillbus/skillbus/services/skillbus/term"
)

type eventsOptions struct {
	follow, asJSON bool
	after          uint64
}

func eventsCommand() *cobra.Command {
	var o eventsOptions
	cmd := &cobra.Command{
		Use:   "events",
		Short: "Print the log, one CloudEvent a line",
		Long: `Print the log, one CloudEvent a line. On a terminal, each is put in words unless
--json is given. A subscriber's token works too, and sees the events about skills.`,
		Example: `  skillbus events --follow
  skillbus events --json | jq 'select(.type | endswith("TriggerFired"))'`,
		Args: cobra.NoArgs,
		RunE: asOwner(func(ctx context.Context, c *client.Client, _ []string) error { return o.run(ctx, c) }),
	}
	cmd.Flags().BoolVarP(&o.follow, "follow", "f", false, "keep printing new events, across restarts of the server")
	cmd.Flags().BoolVar(&o.asJSON, "json", false, "print JSON on a terminal too")
	cmd.Flags().Uint64Var(&o.after, "after", 0, "start after the event at this `POSITION`")
	return cmd
}

func (o *eventsOptions) run(ctx context.Context, c *client.Client) error {
	if _, err := c.Me(ctx); err != nil {
		return err
	}
	if !o.follow {
		return o.print(ctx, c)
	}
	follow := func() (struct{}, error) {
		err := o.print(ctx, c)
		if api.IsRefused(err) || errors.Is(err, events.ErrNewerFormat) {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}
	_, err := backoff.Retry(ctx, follow, backoff.WithBackOff(backoff.NewConstantBackOff(2*time.Second)),
		backoff.WithMaxElapsedTime(0), backoff.WithNotify(func(err error, _ time.Duration) { render.Waiting(err) }))
	if errors.Is(err, context.Cause(ctx)) {
		return nil // Being stopped is how following ends.
	}
	return err
}

func (o *eventsOptions) print(ctx context.Context, c *client.Client) (err error) {
	out := bufio.NewWriter(os.Stdout)
	defer func() { err = cmp.Or(err, out.Flush()) }()
	lines, inWords := json.NewEncoder(out), !o.asJSON && term.IsTerminal(os.Stdout)
	for e, err := range c.Events(ctx, o.after, o.follow) {
		if err != nil {
			return err
		}
		o.after = e.Position
		if inWords {
			fmt.Fprintln(out, term.Dim(e.Time.Local().Format(time.DateTime)), render.EventLine(e))
		} else if err := lines.Encode(e); err != nil {
			return err
		}
		if o.follow {
			_ = out.Flush() // The writer keeps its error for the next write.
		}
	}
	return nil
}
