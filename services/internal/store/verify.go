package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
)

const (
	// parallelVerifications is low, since NATS loads a block of 8 MiB for each.
	parallelVerifications = 4
	spansShown            = 10
)

// Verify checks every skill's revisions and every archive's digest, and that nothing
// is left of an erased version.
func Verify(ctx context.Context, log *Log, archives *Archives) (api.Verification, error) {
	unfinished := FinishErasures(ctx, log, archives, log.withErasures())
	fresh, faults, err := verifyLog(ctx, log)
	if err != nil {
		return api.Verification{}, err
	}
	if unfinished != nil {
		faults = append(faults, api.Fault{
			Problem: "an erased version is still on disk: " + unfinished.Error(), Remedy: "once that is put right, the server finishes by itself",
		})
	}
	all := fresh.Stored()
	var mu sync.Mutex
	reads, reading := errgroup.WithContext(ctx)
	reads.SetLimit(parallelVerifications)
	for _, stored := range all {
		reads.Go(func() error {
			err := archives.Check(reading, stored.Archive, stored.Digest)
			if !errors.Is(err, ErrDamaged) {
				return err
			}
			mu.Lock()
			defer mu.Unlock()
			faults = append(faults, archiveFault(stored))
			return nil
		})
	}
	if err := reads.Wait(); err != nil {
		return api.Verification{}, err
	}
	if erased, err := log.erasedSince(ctx, fresh); err != nil {
		return api.Verification{}, err
	} else if erased {
		return Verify(ctx, log, archives) // What it deleted would pass for damage.
	}
	slices.SortFunc(faults, func(a, b api.Fault) int {
		return cmp.Or(cmp.Compare(a.Skill, b.Skill), cmp.Compare(a.Problem, b.Problem))
	})
	return api.Verification{Position: fresh.Position(), Archives: len(all), Faults: faults}, nil
}

// verifyLog rebuilds the state from the stream, and lists the faults of the log.
func verifyLog(ctx context.Context, log *Log) (*lifecycle.State, []api.Fault, error) {
	fresh, err := log.rebuild(ctx)
	if err != nil {
		return nil, nil, err
	}
	faults := []api.Fault{}
	if lost := fresh.Lost(); len(lost) > 0 {
		faults = append(faults, api.Fault{
			Problem: fmt.Sprintf("the log has lost %d of its events, at %s", lost.Count(), describeSpans(lost)),
			Remedy:  "restore a backup; or restart the server, repeat any revocation that is missing, and run skillbus resume",
		})
	}
	for name, problem := range fresh.Damaged() {
		remedy := "check skillbus show " + name + " and who receives it, and approve it again"
		if fresh.Skill(name) == nil {
			remedy = "submit it and approve it again"
		}
		faults = append(faults, api.Fault{Skill: name, Problem: problem, Remedy: remedy})
	}
	var gone map[string]uint64
	log.View(func(s *lifecycle.State) { gone = s.MissingHeads(fresh) })
	delete(gone, events.Server)
	for name, position := range gone {
		faults = append(faults, api.Fault{
			Skill: name, Problem: fmt.Sprintf("its last event, at position %d, is missing from the log", position),
			Remedy: "this server still remembers that event, so note what skillbus show " + name + " says before you restart it",
		})
	}
	return fresh, faults, nil
}

// archiveFault describes an archive that is damaged or missing.
func archiveFault(stored lifecycle.Stored) api.Fault {
	if stored.Digest == "" {
		return api.Fault{Skill: stored.Skill, Problem: "the output of a run is damaged or missing",
			Remedy: "none is needed: later runs take its place"}
	}
	return api.Fault{
		Skill: stored.Skill, Digest: stored.Digest,
		Problem: "the archive of " + api.ShortDigest(stored.Digest) + " is damaged or missing", Remedy: "submit the same files again",
	}
}

func describeSpans(spans lifecycle.Spans) string {
	var parts []string
	for _, span := range spans[:min(len(spans), spansShown)] {
		if span.First == span.Last {
			parts = append(parts, fmt.Sprint("position ", span.First))
		} else {
			parts = append(parts, fmt.Sprint("positions ", span.First, " to ", span.Last))
		}
	}
	if len(spans) > spansShown {
		parts = append(parts, "and later ones")
	}
	return strings.Join(parts, ", ")
}
