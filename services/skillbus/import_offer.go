package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/services/internal/review"
	"github.com/skillbus/skillbus/services/skillbus/term"
)

// importedSkill is one version that was imported, and why it is not offered.
type importedSkill struct {
	name         string
	version      api.Version
	reviewReason string
}

func (s importedSkill) unconfined() bool { return review.DeclaresNothing(s.version.Manifest) }

// offer lists the imported skills, and approves the plain cases if told to.
func (o importOptions) offer(ctx context.Context, c *client.Client, b batch) error {
	imported, err := o.inspect(ctx, c, b)
	if err != nil {
		return err
	}
	var offered []importedSkill
	for _, s := range imported {
		note := "held to its declarations"
		if s.unconfined() {
			note = "unconfined"
		}
		if n := len(s.version.Manifest.Triggers); n > 0 {
			note += ", with " + term.Count(n, "trigger")
		}
		if s.reviewReason == "" {
			offered = append(offered, s)
			fmt.Printf("%s %s: %s\n", term.Good("unflagged"), s.name, note)
		}
	}
	for _, s := range imported {
		if s.reviewReason != "" {
			fmt.Printf("%s %s: %s\n", term.Warn("to review"), s.name, s.reviewReason)
		}
	}
	if len(offered) == 0 {
		return nil
	}
	if slices.ContainsFunc(offered, importedSkill.unconfined) {
		fmt.Fprintln(os.Stderr, "An unconfined skill declares no tool or domain, and keeps the agent's own permissions.")
	}
	agreed, err := confirmUnlessYes(ctx, o.yes, "Approve the "+term.Count(len(offered), "unflagged skill")+"?")
	if !agreed {
		fmt.Fprintln(os.Stderr, "Nothing was approved. Decide with skillbus review, or import again with --yes.")
		return err
	}
	var waiting atomic.Int64
	var requests errgroup.Group
	requests.SetLimit(maxConcurrentRequests)
	for _, s := range offered {
		requests.Go(func() error {
			d := s.version.Decide(api.Approve)
			d.Unconfined = s.unconfined()
			outcome, err := c.Decide(ctx, s.name, d)
			if outcome.AwaitsSecond {
				waiting.Add(1)
			}
			return err
		})
	}
	if err := requests.Wait(); err != nil {
		return fmt.Errorf("not every skill was approved; import again for the rest: %w", err)
	}
	printTotals(term.Good("approved"), len(offered), int(waiting.Load()))
	return nil
}

// inspect returns each name once, unless its folder is already the active version.
func (o importOptions) inspect(ctx context.Context, c *client.Client, b batch) ([]importedSkill, error) {
	var all []importedSkill
	index := map[string]int{}
	for _, taken := range b.accepted {
		if taken.ActiveDigest != nil && *taken.ActiveDigest == taken.Digest && (taken.Agent == o.agent || taken.Shared) {
			continue
		}
		if i, seen := index[taken.Name]; seen {
			if all[i].version.Digest != taken.Digest {
				all[i].reviewReason = "different folders have this name, and approving one would replace all; rename the others"
			}
			continue
		}
		detail, err := c.Show(ctx, taken.Name, taken.Digest)
		if err != nil {
			return nil, err
		}
		index[taken.Name] = len(all)
		all = append(all, importedSkill{taken.Name, detail.Version, o.reviewReason(detail)})
	}
	return all, nil
}

// reviewReason says why a version deserves a decision of its own, or returns "".
func (o importOptions) reviewReason(d api.Detail) string {
	switch v := d.Version; {
	case d.Agent != o.agent && !d.Shared:
		return "the name is held by " + d.Agent + "; rename this one, or share or assign that skill"
	case v.Reason != "":
		return "these files were rejected or revoked before, so sync moves them aside"
	case v.Standing != api.Pending:
		return "the gate has a newer version"
	case v.Scan == "":
		return "not scanned yet"
	case v.AwaitsOpinion:
		return "waiting for a second opinion; import again later"
	case d.Forbidden != "":
		return term.Line(d.Forbidden)
	case len(v.Warnings) > 0:
		return "flagged, with " + term.Count(len(v.Warnings), "warning") + "; see skillbus show " + d.Name
	case d.ActiveDigest != nil && d.Project:
		return "differs from the approved version, so the hook denies it until it is approved; see skillbus diff " + d.Name
	case d.ActiveDigest != nil:
		return "differs from the approved version, which sync puts in its place; see skillbus diff " + d.Name
	case slices.ContainsFunc(d.Versions, func(other api.Version) bool { return other.Reason != "" }):
		return "another version was rejected or revoked; see skillbus show " + d.Name
	}
	return ""
}
