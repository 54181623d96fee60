package scanner

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/scan"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/store"
	"github.com/skillbus/skillbus/services/scanner/opinion"
)

var errOtherRules = errors.New("another scanner has put other rules in force, so this one stands by; " +
	"give all scanners the same release and configuration")

// Configure puts these rules in force, and this model or none.
func Configure(ctx context.Context, log *store.Log, rules *scan.Scanner, model *opinion.Reader) error {
	digest := digestOf(rules, model)
	_, err := log.Append(ctx, events.Server, func(state *lifecycle.State) (events.Data, error) {
		return state.ConfigureScanner(digest)
	})
	if err != nil {
		return err
	}
	_, err = log.Append(ctx, events.Server, func(state *lifecycle.State) (events.Data, error) {
		return state.ConfigureOpinion(digest, model.Digest())
	})
	return err
}

// digestOf counts the model among the rules, so that only scanners that would ask
// the same one share the work.
func digestOf(rules *scan.Scanner, model *opinion.Reader) string {
	if model == nil {
		return rules.Digest()
	}
	return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(rules.Digest()+model.Digest())))
}

func (s *scanner) rulesInForce() (rules string) {
	s.log.View(func(state *lifecycle.State) { rules = state.ScannerRules() })
	return rules
}

// checkRules takes over from rules that no scanner has any more, as when an old
// process restarted in the middle of an upgrade.
func (s *scanner) checkRules(ctx context.Context, peers *peers, inForce string) error {
	switch {
	case peers.abandoned(inForce):
		slog.WarnContext(ctx, "no scanner has the rules in force, so this one puts its own in force")
		return Configure(ctx, s.log, s.rules, s.model)
	case inForce != peers.self.Rules:
		return errOtherRules
	case !s.hasModelInForce(): // A scanner stopped between its two events.
		return Configure(ctx, s.log, s.rules, s.model)
	}
	return nil
}
