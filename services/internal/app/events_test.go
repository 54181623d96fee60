package app_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/services/internal/app"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

func TestAStreamOfEventsEndsWithItsSession(t *testing.T) {
	h, token := testenv.NewHarness(t), app.NewToken()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	gate := &app.Gate{Bus: h.Bus, Log: h.Log, Closing: t.Context()}
	if err := gate.IssueBuiltIn(ctx, lifecycle.BuiltInOwner, token); err != nil {
		t.Fatal(err)
	}
	owner := testenv.Must(gate.Authenticate(ctx, token))(t)
	owner.Expires = time.Now()
	if err := owner.Events(ctx, 0, true, func(events.Event) error { return nil }, func() {}); !errors.Is(err, context.Canceled) {
		t.Fatalf("the stream ended with %v", err)
	}
}
