package pages

import (
	"net/http"
	"strconv"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/gateway/export"
)

type activityPage struct {
	api.ActivityPage
	Query  api.ActivityQuery
	People []string
	// Problem says what is wrong with the filters, which stay on the page to be put right.
	Problem string
}

func (s *site) activity(v request) (err error) {
	page := activityPage{Query: export.Query(v.r), People: v.People()}
	page.Query.Before, _ = strconv.ParseUint(v.param("before"), 10, 64) // A bad value gives the first page.
	page.ActivityPage, err = v.Activity(v.r.Context(), page.Query)
	if api.CodeOf(err) == api.Invalid {
		page.Problem = err.Error()
	} else if err != nil {
		return err
	}
	return s.render(v, http.StatusOK, "activity", page)
}

func exportActivity(v request) error { return export.Activity(v.w, v.r, v.Caller) }

// Link is an address with this page's filters, and one parameter set.
func (p activityPage) Link(path, key, value string) string {
	return link(path, "by", p.Query.By, "skill", p.Query.Skill, "from", p.Query.From, "to", p.Query.To, key, value)
}

// hasTeam reports whether anyone but one owner has ever been let in.
func (v request) hasTeam() bool { return len(v.People()) > 1 }
