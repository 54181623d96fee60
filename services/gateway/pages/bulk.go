package pages

import (
	"encoding/json"
	"strings"

	"github.com/skillbus/skillbus/pkg/api"
)

// The queue's script keeps the ticks, and sends them a batch at a time, so that no
// request is long however many there are.

func (s *site) selection(v request) error {
	page, err := newQueuePage(v)
	if err != nil {
		return err
	}
	selection, err := v.Selection(page.Query)
	if err != nil {
		return err
	}
	return v.writeJSON(selection)
}

// bulk takes each tick as "name digest scan".
func (s *site) bulk(v request) error {
	b := api.Bulk{
		Action: api.BulkAction(v.param("verb")), Reason: strings.TrimSpace(v.param("reason")), Unconfined: v.r.PostForm.Has("unconfined"),
	}
	for _, tick := range v.r.PostForm["draft"] {
		name, version, _ := strings.Cut(tick, " ")
		digest, scan, _ := strings.Cut(version, " ")
		b.Skills = append(b.Skills, api.Listed{Name: name, Digest: digest, Scan: scan})
	}
	report, err := v.Bulk(v.r.Context(), b)
	if err != nil {
		return err
	}
	return v.writeJSON(report)
}

func (v request) writeJSON(answer any) error {
	v.w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(v.w).Encode(answer) // Only a browser that has left fails this.
	return nil
}
