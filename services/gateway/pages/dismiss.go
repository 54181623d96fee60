package pages

import (
	"slices"
	"time"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
)

func (s *site) dismiss(v request) error {
	if err := v.Dismiss(v.r.Context(), api.Run{Skill: v.r.PathValue("name"), ID: v.r.PathValue("run")}); err != nil {
		return err
	}
	return v.redirect(referrer(v.r))
}

// dismissAll takes the troubled runs that had ended when the page was made, and passes
// over those that the person may not dismiss.
func (s *site) dismissAll(v request) error {
	if err := v.Authorize(lifecycle.Dismiss, lifecycle.Target{}); err != nil {
		return err
	}
	ended, err := time.Parse(time.RFC3339Nano, v.param("ended"))
	if err != nil {
		return api.Refuse(api.Invalid, "the form does not say which runs it showed; load the page again")
	}
	runs, err := v.TroubledRuns()
	if err != nil {
		return err
	}
	runs = slices.DeleteFunc(runs, func(run api.Run) bool {
		return run.Finished.After(ended) || !v.may(lifecycle.Dismiss, lifecycle.Target{Skill: run.Skill, Digest: run.Digest})
	})
	if err := v.Dismiss(v.r.Context(), runs...); err != nil {
		return err
	}
	return v.redirect(referrer(v.r))
}
