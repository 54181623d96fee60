package app

import (
	"context"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/store"
)

// Recheck is what it takes to ask the provider about a person again.
type Recheck = store.Recheck

// People records what an identity provider says. Only code that has checked the
// provider's answer may call it.
type People struct {
	*store.SignIns
	gate *Gate
}

// OpenPeople is for a gateway that has a provider.
func (g *Gate) OpenPeople(ctx context.Context) (People, error) {
	signIns, err := store.OpenSignIns(ctx, g.Bus)
	return People{signIns, g}, err
}

// Admit returns the principal of someone who has just signed in. One who is refused
// loses at once the rights that they had.
func (p People) Admit(ctx context.Context, profile lifecycle.Profile, next Recheck) (Caller, error) {
	admit := func(s *lifecycle.State) (events.Data, error) { return s.AdmitPerson(profile) }
	_, err := store.Read(ctx, p.gate.Log, admit)
	if api.IsRefused(err) {
		if err := p.Follow(ctx, profile); err != nil {
			return Caller{}, err
		}
	}
	if err != nil {
		return Caller{}, err
	}
	// This comes first, since a person who has none is suspended.
	if err := p.Put(ctx, profile.Identity, next); err != nil {
		return Caller{}, err
	}
	if _, err := p.gate.Log.Append(ctx, events.Server, admit); err != nil {
		return Caller{}, err
	}
	return p.gate.authenticate(ctx, func(s *lifecycle.State) (lifecycle.Principal, error) { return s.Person(profile.Identity) })
}

// Follow changes or ends the rights of someone who was admitted earlier.
func (p People) Follow(ctx context.Context, profile lifecycle.Profile) error {
	_, err := p.gate.Log.Append(ctx, events.Server, func(s *lifecycle.State) (events.Data, error) { return s.RecheckPerson(profile) })
	return err
}

// Suspend takes a person's rights away until they sign in again.
func (p People) Suspend(ctx context.Context, who lifecycle.Identity, reason string) error {
	_, err := p.gate.Log.Append(ctx, events.Server, func(s *lifecycle.State) (events.Data, error) { return s.SuspendPerson(who, reason) })
	return err
}

// Admitted lists those who have rights.
func (p People) Admitted(ctx context.Context) ([]lifecycle.Identity, error) {
	return store.Read(ctx, p.gate.Log, func(s *lifecycle.State) ([]lifecycle.Identity, error) { return s.AdmittedPeople(), nil })
}
