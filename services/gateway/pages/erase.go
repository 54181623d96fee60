package pages

import (
	"net/http"
	"slices"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/review"
)

// erasePage asks before a version is erased, and stands for it afterwards.
type erasePage struct {
	api.Detail
	// Remaining is empty unless the caller may erase.
	Remaining []api.NamedVersion
	// Unlisted counts the skill's versions that Remaining leaves out.
	Unlisted int
	// MayEraseAll says that there are other versions, and that all may go at once.
	MayEraseAll bool
	Advice      string
	Beyond      []string
	// Erasure is the line of history that erased it.
	Erasure api.Entry
	Past    pastView
}

// newErasePage also returns why the caller may not erase the version, if so.
func newErasePage(v request, detail api.Detail) (erasePage, error) {
	plan, refusal := v.PlanErasure(detail.Name, detail.Version.Digest)
	page := erasePage{Detail: detail, Remaining: plan.Remaining, Advice: review.ChangeSecrets, Beyond: review.BeyondErasure(plan)}
	if _, err := v.PlanErasure(detail.Name, ""); err == nil {
		page.MayEraseAll = slices.ContainsFunc(plan.Remaining, func(other api.NamedVersion) bool { return other.Name == detail.Name })
	}
	// The versions just before and after are the likeliest to hold the same text.
	page.Remaining = slices.DeleteFunc(slices.Clone(plan.Remaining), func(other api.NamedVersion) bool {
		distance := max(other.Number-detail.Version.Number, detail.Version.Number-other.Number)
		return other.Name == detail.Name && other.Standing != api.Active && distance > recentShown
	})
	page.Unlisted = len(plan.Remaining) - len(page.Remaining)
	for _, entry := range detail.History {
		if entry.Event == "SkillErased" && entry.Digest == detail.Version.Digest {
			page.Erasure = entry
		}
	}
	page.Past = newPastView(detail, 0, recentShown)
	return page, refusal
}

func (s *site) confirmErasure(v request) error {
	detail, err := v.Show(v.r.Context(), v.r.PathValue("name"), v.param("digest"))
	if err != nil {
		return err
	}
	if detail.Version.Standing == api.Erased {
		return v.redirect(versionLink(detail.Name, detail.Version.Digest))
	}
	page, err := newErasePage(v, detail)
	if err != nil {
		return err
	}
	return s.render(v, http.StatusOK, "erase", page)
}

func (s *site) erase(v request) error {
	e := api.Erasure{Digest: v.param("digest"), Reason: v.text("reason")}
	if e.Digest == "" || v.param("confirmed") == "" {
		return api.Refuse(api.Invalid, "the erasure was not confirmed, so nothing was erased")
	}
	if v.param("which") == "all" {
		e.Digest = ""
	}
	report, err := v.Erase(v.r.Context(), v.r.PathValue("name"), e)
	if report.Unfinished != "" {
		return v.backToSkill(err, "erasing")
	}
	return v.backToSkill(err, "erase")
}

type erasedPage struct {
	erasePage
	Machines *skillMachines
}

func (s *site) erased(v request) error {
	detail, err := v.Show(v.r.Context(), v.r.PathValue("name"), v.param("digest"))
	if err != nil {
		return err
	}
	page, _ := newErasePage(v, detail) // Whoever may see the version may see its record.
	return s.render(v, http.StatusOK, "erased", erasedPage{page, machinesToShow(v, detail.Name)})
}
