package pages

import (
	"crypto/rand"
	"net/http"
	"strconv"
	"strings"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/review"
)

type sourcesPage struct {
	Sources   []api.Source
	MayManage bool
	Agents    []string
	// Form is what was typed, if Refusal says why it was not added.
	Form    api.SourceRequest
	Follow  string
	Refusal string
}

func (sourcesPage) Trust() string                 { return review.FollowTrust }
func (sourcesPage) Following(s api.Source) string { return review.SourceFollowing(s) }

func (v request) hasSources() bool {
	sources, _ := v.Sources() // Whoever may not list them has none.
	return len(sources) > 0
}

func (s *site) sources(v request) error { return s.renderSources(v, http.StatusOK, sourcesPage{}) }

func (s *site) renderSources(v request, status int, page sourcesPage) (err error) {
	page.MayManage = v.may(lifecycle.ManageSources, lifecycle.Target{})
	if page.Sources, err = v.Sources(); err != nil {
		return err
	}
	if page.Agents, err = agents(v); err != nil {
		return err
	}
	return s.render(v, status, "sources", page)
}

func (s *site) addSource(v request) error {
	field := func(name string) string { return strings.TrimSpace(v.param(name)) }
	r := api.SourceRequest{
		Scope: field("scope"), Agent: field("agent"), Repository: events.Repository{URL: field("url"), Ref: field("ref"), Path: field("path")},
	}
	if seconds, err := strconv.ParseInt(field("follow"), 10, 64); err == nil {
		r.FollowSeconds = &seconds
	}
	_, err := v.AddSource(v.r.Context(), r)
	if api.IsRefused(err) {
		refusal := api.RefusalOf(err)
		if refusal.Field == "url" {
			r.URL = "" // It may hold a secret.
		}
		return s.renderSources(v, refusal.Code.HTTPStatus(), sourcesPage{Form: r, Follow: field("follow"), Refusal: refusal.Message})
	}
	return v.backToSources(err, outcome{Kind: "source", Subject: r.Scope})
}

func (s *site) pullSource(v request) error {
	_, err := v.PullSource(v.r.Context(), v.r.PathValue("scope"))
	return v.backToSources(err, outcome{Kind: "source", Subject: v.r.PathValue("scope")})
}

func (s *site) removeSource(v request) error {
	_, err := v.RemoveSource(v.r.Context(), v.r.PathValue("scope"))
	return v.backToSources(err, outcome{Kind: "source-removed", Subject: v.r.PathValue("scope")})
}

func (v request) backToSources(err error, done outcome) error {
	if err != nil {
		return err
	}
	// Without a fragment of its own, a redirect keeps the form's, and hides the outcome.
	return v.redirect(link("/sources", "done", v.sign(done)) + "#top")
}

// settleDeletion revokes or keeps a skill that its source has deleted.
func (s *site) settleDeletion(v request) (err error) {
	name, digest, done := v.r.PathValue("name"), v.param("digest"), "keep"
	if v.param("verb") == string(api.Revoke) {
		done = "revoke"
		_, err = v.Decide(v.r.Context(), name, api.Decision{ID: rand.Text(), Verb: api.Revoke, Digest: digest, Reason: review.DeletedReason})
	} else {
		_, err = v.Keep(v.r.Context(), name)
	}
	if err != nil || v.r.PostForm.Has("stay") {
		return v.backToSkill(err, done)
	}
	return v.redirectWith("/", outcome{done, name, digest})
}
