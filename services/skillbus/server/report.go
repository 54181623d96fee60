package server

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/review"
	"github.com/skillbus/skillbus/services/skillbus/render"
	"github.com/skillbus/skillbus/services/skillbus/term"
)

// reportBacklog is how many events may wait for a slow terminal. Beyond it they
// go unreported, rather than hold the gate up.
const reportBacklog = 4096

// startReport tells whoever started the server what happens, and what to do next.
func (s *server) startReport(ctx context.Context, url string) error {
	queue := make(chan events.Event, reportBacklog)
	s.gate.Log.Observe(func(e events.Event) {
		select {
		case queue <- e:
		default:
		}
	})
	var hasOwner bool
	var pending int
	var held error
	var damaged []string
	s.gate.Log.View(func(state *lifecycle.State) {
		hasOwner, pending, held = state.HasOwner(), state.Count(api.PendingApproval), state.Held()
		damaged = slices.Sorted(maps.Keys(state.Damaged()))
	})
	fmt.Printf("%s is at %s, with its data in %s\n", term.Bold("skillbus"), s.gate.PublicURL, term.Line(string(s.data)))
	if nats := s.gate.Bus.PublicURL; nats != "" {
		fmt.Println("Agents and subscribers reach NATS at", nats)
	}
	if held != nil {
		fmt.Println(term.Bad("The gate is on hold:"), held)
		slog.Error("the gate is on hold", "error", held) // A service's log holds only standard error.
	}
	if len(damaged) > 0 {
		fmt.Println(term.Bad("Held back for a damaged history:"), term.Line(strings.Join(damaged, ", "))+"; see skillbus verify")
	}
	if pending > 0 {
		fmt.Printf("Waiting for review: %s\n", term.Count(pending, "draft"))
	}
	if !hasOwner || s.ownerToken == "" && term.IsTerminal(os.Stdout) {
		if err := s.printCode(ctx, url); err != nil {
			return err
		}
		if hasOwner {
			fmt.Print("If you have your token, put it in OWNER instead: that login command replaces it.\n\n")
		}
	} else {
		fmt.Printf("For the commands below, put an owner's token in OWNER, and: %s\n", term.Command("export SKILLBUS_URL="+url))
	}
	s.listeners.Go(func(ctx context.Context) error { return s.report(ctx, url, queue) })
	return nil
}

func (s *server) report(ctx context.Context, url string, queue <-chan events.Event) error {
	codeExpired := time.NewTicker(lifecycle.CodeLifetime)
	defer codeExpired.Stop()
	for {
		select {
		case <-ctx.Done():
			return nil
		case e := <-queue:
			s.reportEvent(e)
		case <-codeExpired.C:
			var hasOwner bool
			s.gate.Log.View(func(state *lifecycle.State) { hasOwner = state.HasOwner() })
			switch {
			case hasOwner:
			case term.IsTerminal(os.Stdout):
				_ = s.printCode(ctx, url) // The next tick tries again.
			default:
				// Others may read a log, so it must not hold a live code for good.
				term.Log("No code is valid now, and there is no owner. Restart for a new code, or with " + OwnerTokenVariable + " set.")
				codeExpired.Stop()
			}
		}
	}
}

func (s *server) printCode(ctx context.Context, url string) error {
	code, err := s.gate.IssueCode(ctx)
	if err != nil {
		return err
	}
	fmt.Printf(`
Sign in as the owner within 15 minutes. The code works once: %s
  In a browser:  %s
  Or in another terminal:
    %s
    %s
  To see the token, which you will need again: %s

`, code, term.Command(s.gate.PublicURL+"/login?code="+code),
		term.Command("export SKILLBUS_URL="+url),
		// Not exported, so that no agent started from that shell inherits it.
		term.Command("OWNER=$("+render.Executable()+" login "+code+")"), term.Command("echo $OWNER"))
	return nil
}

func (s *server) reportEvent(e events.Event) {
	switch data := e.Data.(type) {
	case *events.ScheduleConfigured, *events.CeilingConfigured, *events.ScannerConfigured, *events.OpinionConfigured,
		*events.CodeIssued, *events.SessionEnded, *events.LogTrimmed, *events.LogErased:
	case *events.ApprovalConfigured:
		term.Log("approval.approvers is now " + term.Line(string(data.Approvers)))
	case *events.OwnerSignedIn:
		term.Log("the one-time code was used")
	case *events.TokenCreated:
		term.Log(term.Line("created the token " + data.Token + ", with the role " + data.Role))
	case *events.TeamTokenCreated:
		s.reportEvent(events.Event{Data: &data.TokenCreated})
	case *events.SignInConfigured, *events.PersonAdmitted, *events.PersonSuspended, *events.TerminalSignedIn, *events.AgentConnected:
		d, _ := review.Describe(e)
		term.Log(term.Line(strings.Join(strings.Fields(events.ActorOf(data)+" "+d.Action+" "+d.Object), " ") + strings.TrimSuffix(": "+d.Note, ": ")))
	case *events.TokenReplaced:
		term.Log(term.Line("replaced the token " + data.Token))
	case *events.TokenRevoked:
		term.Log(term.Line("revoked the token " + data.Token))
	case *events.SessionStarted:
		term.Log(term.Line(data.Token + " signed in to the pages"))
	case *events.SkillScanned:
		// New rules rescan every skill, and only new warnings are worth a line.
		if !data.Rescan || len(data.NewWarnings) > 0 {
			term.Log(render.EventLine(e) + s.nextSteps(e.Subject, data.Digest))
		}
	case *events.OpinionRecorded:
		term.Log(render.EventLine(e) + s.nextSteps(e.Subject, data.Digest))
	default:
		term.Log(render.EventLine(e))
	}
}

// nextSteps gives the commands that decide on a draft.
func (s *server) nextSteps(name, digest string) string {
	var waiting, flagged bool
	s.gate.Log.View(func(state *lifecycle.State) {
		v := state.Skill(name).Version(digest)
		waiting = v != nil && v.Standing == api.Pending && !v.AwaitsOpinion && !state.Following(name).NeedsNobody()
		flagged = waiting && len(v.Warnings) > 0
	})
	step := func(label, args string) string {
		return "\n         " + label + term.Command("SKILLBUS_TOKEN=$OWNER "+render.Executable()+" "+args)
	}
	switch {
	case !waiting:
		return ""
	case flagged:
		return step("read:    ", "show "+name) + step("reject:  ", "reject "+name+" --reason 'See the warnings.'")
	default:
		return step("read:    ", "diff "+name) + step("approve: ", "approve "+name+" --digest "+api.ShortDigest(digest))
	}
}
