package main

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/skillbus/skillbus/pkg/schedule"
	"github.com/skillbus/skillbus/services/skillbus/term"
)

const maxDueTimes = 100_000

type nextOptions struct {
	zone, serverZone, quietHours, from string
	count                              int
	json                               bool
}

func nextCommand() *cobra.Command {
	var o nextOptions
	cmd := &cobra.Command{
		Use:   "next CRON",
		Short: "List the times at which a trigger is due",
		Example: `  skillbus next "0 7 * * 1-5"
  skillbus next "@every 90m" --timezone Europe/Stockholm --quiet-hours 22:00-07:00
  skillbus next "30 2 * * *" --timezone America/New_York --from 2027-03-13T00:00:00Z --json`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New(`give one cron expression, in quotes so that the shell leaves * alone: skillbus next "0 7 * * *"`)
			}
			return nil
		},
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(_ *cobra.Command, args []string) error { return o.run(args[0]) },
	}
	cmd.Flags().StringVar(&o.zone, "timezone", "", "the trigger's IANA time `zone` (default: --server-timezone, or this machine's)")
	cmd.Flags().StringVar(&o.serverZone, "server-timezone", "", "the `zone` of the quiet hours and of the times listed (default: --timezone)")
	cmd.Flags().StringVar(&o.quietHours, "quiet-hours", "", "daily `span` in which nothing is due, such as 22:00-07:00")
	cmd.Flags().StringVar(&o.from, "from", "", "list the times after this RFC 3339 `time` (default: now)")
	cmd.Flags().IntVarP(&o.count, "count", "n", 5, "how many times to list")
	cmd.Flags().BoolVar(&o.json, "json", false, "print an array of RFC 3339 times in UTC")
	return cmd
}

func (o nextOptions) run(expr string) error {
	calendarZone, ownZone := o.zone, ""
	if o.serverZone != "" {
		calendarZone, ownZone = o.serverZone, o.zone
	}
	cron, cronErr := schedule.ParseIn(expr, ownZone)
	cal, calErr := schedule.NewCalendar(calendarZone, o.quietHours)
	after, fromErr := o.start()
	if err := errors.Join(cronErr, calErr, fromErr); err != nil {
		return invalid(err)
	}
	if o.count < 1 || o.count > maxDueTimes {
		return invalid(fmt.Errorf("--count is %d; give a number from 1 to %d", o.count, maxDueTimes))
	}
	times := []time.Time{}
	for len(times) < o.count {
		due, ok := cal.Next(after, cron)
		if !ok {
			fmt.Fprintf(os.Stderr, "%q is never due outside quiet hours (%s); move the trigger or shorten them.\n", cron, cal.Quiet)
			break
		}
		times, after = append(times, due.At), due.At
	}
	if o.json {
		return term.PrintJSON(times)
	}
	return printDueTimes(cron, cal, times)
}

func (o nextOptions) start() (time.Time, error) {
	if o.from == "" {
		return time.Now(), nil
	}
	from, err := time.Parse(time.RFC3339, strings.ToUpper(strings.TrimSpace(o.from)))
	if err != nil {
		return from, fmt.Errorf("--from %q is not an RFC 3339 time; write it like 2027-03-13T08:00:00Z or 2027-03-13T09:00:00+01:00", o.from)
	}
	return from, nil
}

func printDueTimes(cron *schedule.Cron, cal schedule.Calendar, times []time.Time) error {
	var out strings.Builder
	out.WriteString(term.Bold(cron.Describe()))
	if quiet := cal.Quiet.String(); quiet != "" {
		out.WriteString(", outside quiet hours " + quiet)
	}
	for _, t := range times {
		out.WriteString(t.In(cal.Zone).Format("\nMon " + time.RFC3339 + " MST"))
	}
	_, err := fmt.Println(out.String())
	return err
}
