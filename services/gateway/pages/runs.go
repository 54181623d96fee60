package pages

import (
	"net/http"

	"github.com/skillbus/skillbus/pkg/skill"
)

type outputPage struct {
	Name   string
	Output string
}

// output is a POST, so that it needs the session's key: a run prints the data
// that it handled.
func (s *site) output(v visit) error {
	name := v.r.PathValue("name")
	output, err := v.RunOutput(v.r.Context(), name, v.r.PathValue("run"))
	if err != nil {
		return err
	}
	return s.render(v, http.StatusOK, "output", outputPage{name, skill.Text(output)})
}

func (s *site) trigger(v visit) error {
	name := v.r.PathValue("name")
	if _, err := v.Trigger(v.r.Context(), name); err != nil {
		return err
	}
	return v.redirect(link(skillPath(name), "digest", v.param("digest"), "done", "run") + "#runs")
}

func (s *site) resume(v visit) error {
	if err := v.Resume(v.r.Context()); err != nil {
		return err
	}
	return v.redirect("/?done=resume")
}
