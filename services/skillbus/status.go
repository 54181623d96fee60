package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/services/skillbus/term"
)

func statusCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Say which roles have a live worker, and how much work is waiting",
		Long: `Say which roles have a live worker, and how much work is waiting.

It exits 1 if a role has none, a part is stuck or failing, or the gate is held,
and 2 if no gateway can answer.
Any token will do; an owner's also shows how each subscriber and each
destination of notifications is faring.`,
		Example: `  skillbus status
  skillbus status --json`,
		Args: cobra.NoArgs,
	}
	show := withJSONFlag(cmd, printHealth)
	cmd.RunE = asAgent(func(ctx context.Context, c *client.Client, _ []string) error {
		health, err := c.Health(ctx)
		if err != nil {
			return err
		}
		return cmp.Or(show(health), failIf(!health.OK()))
	})
	return cmd
}

func printHealth(health api.Health) error {
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	row := func(label, text string) { fmt.Fprintf(out, "%s\t%s\n", term.Line(label), text) }
	for _, w := range health.Workers {
		if w.Absent() {
			row(w.Role, term.Bad("no live worker")+"; start one with: "+term.Command("skillbus serve --only "+term.Line(w.Role)))
		} else {
			row(w.Role, term.Good(term.Count(w.Live, "live worker")))
		}
	}
	for _, p := range health.Problems {
		since := p.Since.Local().Format(time.DateTime)
		if p.Stuck {
			row(p.Part, term.Bad("has been stuck since "+since)+"; restart its server")
		} else {
			row(p.Part, term.Bad(strings.TrimSuffix("has been failing since "+since+": "+term.Line(p.Error), ": ")))
		}
	}
	row("queue", statusQueueText(health.Queue))
	if n := health.Queue.Deleted; n > 0 {
		row("queue", term.Warn(term.Count(n, "active skill")+" deleted upstream")+"; revoke or keep with: "+term.Command("skillbus review"))
	}
	for _, lag := range health.Lags {
		behind := "is up to date"
		if lag.Events > 0 {
			behind = term.Warn("is " + term.Count(int(lag.Events), "event") + " behind")
		}
		row("lag", term.Line(strings.TrimSpace(lag.Role+" "+lag.Name))+" "+behind)
	}
	for _, d := range health.Destinations {
		state := "is not failing"
		if d.Failing {
			state = term.Bad("has been failing since " + d.Since.Local().Format(time.DateTime) + ": " + term.Line(d.LastError))
		}
		row("notify", term.Line(d.Name)+" "+state)
	}
	if health.Held != "" {
		row("held", term.Bad(term.Line(health.Held)))
	}
	return out.Flush()
}

func statusQueueText(q api.Queue) string {
	text := "no draft waits for review"
	if n := q.Pending - q.ByRule; n > 0 {
		text = fmt.Sprintf("%s to review; the oldest has waited %v", term.Count(n, "draft"), max(time.Since(q.Oldest), 0).Round(time.Second))
	}
	if q.ByRule > 0 {
		text += "; " + term.Count(q.ByRule, "update") + " will be approved by rule"
	}
	if q.Unscanned > 0 {
		text += fmt.Sprintf("; %d not scanned yet", q.Unscanned)
	}
	return text
}
